/* SPDX-License-Identifier: Apache-2.0 */

#include "store/sector.h"

#include <string.h>

#include "crypto/bytes.h"
#include "store/block.h"

#define FORMAT_VERSION 1

/* Offsets in a header's head. The key is its body. */
enum {
	AT_VERSION = 4,
	AT_WRITE_SIZE = 5,
	AT_REGIONS = 6,
	AT_SEQUENCE = 26,
	AT_FRONTIER = 30,
	AT_COUNTERS = 34,
	HEAD_SIZE = AT_COUNTERS + SIGTEL_COUNTERS_SIZE,
};

static const uint8_t magic[AT_VERSION] = {'S', 'G', 'T', 'L'};

void sigtel_counters_pack(uint8_t out[SIGTEL_COUNTERS_SIZE], const struct sigtel_counters *counters)
{
	sigtel_store32(out, counters->mark);
	sigtel_store32(out + 4, counters->boot);
	sigtel_store32(out + 8, counters->retired);
	sigtel_store32(out + 12, counters->dropped);
	sigtel_store16(out + 16, counters->lost);
	out[18] = counters->growth;
	out[19] = counters->flags;
}

void sigtel_counters_unpack(struct sigtel_counters *counters,
			    const uint8_t in[SIGTEL_COUNTERS_SIZE])
{
	counters->mark = sigtel_load32(in);
	counters->boot = sigtel_load32(in + 4);
	counters->retired = sigtel_load32(in + 8);
	counters->dropped = sigtel_load32(in + 12);
	counters->lost = sigtel_load16(in + 16);
	counters->growth = in[18];
	counters->flags = in[19];
}

static void pack_region(uint8_t out[10], const struct sigtel_region *region)
{
	sigtel_store32(out, region->offset);
	sigtel_store32(out + 4, region->sector_size);
	sigtel_store16(out + 8, region->sector_count);
}

static void pack_layout(uint8_t out[AT_SEQUENCE], const struct sigtel_config *config)
{
	memcpy(out, magic, sizeof(magic));
	out[AT_VERSION] = FORMAT_VERSION;
	out[AT_WRITE_SIZE] = config->flash->write_size;
	pack_region(out + AT_REGIONS, &config->state);
	pack_region(out + AT_REGIONS + 10, &config->outbox);
}

static uint32_t header_span(const struct sigtel_config *config)
{
	return sigtel_block_span(config->flash, HEAD_SIZE + sizeof(struct sigtel_key));
}

static void header_block(struct sigtel_block *block, const struct sigtel_config *config,
			 uint32_t offset, uint8_t *head, struct sigtel_key *key)
{
	*block = (struct sigtel_block){
		.flash = config->flash,
		.offset = offset,
		.head = head,
		.head_size = HEAD_SIZE,
		.body = (uint8_t *)key,
		.body_size = sizeof(*key),
	};
}

static bool read_header(const struct sigtel_config *config, uint32_t offset, uint8_t *head,
			struct sigtel_key *key)
{
	struct sigtel_block block;

	header_block(&block, config, offset, head, key);
	return sigtel_block_read(&block) && memcmp(head, magic, sizeof(magic)) == 0;
}

static void checkpoint_block(struct sigtel_block *block, struct sigtel_store *store,
			     const struct sigtel_config *config, uint16_t sector, uint32_t sequence)
{
	*block = (struct sigtel_block){
		.flash = config->flash,
		.offset = sigtel_sector_offset(config, sector) + 2 * header_span(config),
		.seed = sequence,
		.head = store->digest,
		.head_size = sizeof(store->digest),
		.body = config->context,
		.body_size = config->scheme->chain->state_size,
	};
}

uint32_t sigtel_sector_offset(const struct sigtel_config *config, uint16_t sector)
{
	return config->state.offset + sector * config->state.sector_size;
}

uint32_t sigtel_sector_journal(const struct sigtel_config *config)
{
	const struct sigtel_chain_ops *chain = sigtel_chain_of(config);
	uint32_t start = 2 * header_span(config);

	if (chain != NULL) {
		start += sigtel_block_span(config->flash, SIGTEL_DIGEST_SIZE + chain->state_size);
	}
	return start;
}

/* The first offset in [at, end) where the flash holds the pattern, or UINT32_MAX. */
static uint32_t search(const struct sigtel_config *config, uint32_t at, uint32_t end,
		       const uint8_t *pattern, size_t size)
{
	uint8_t found[SIGTEL_KEY_ID_SIZE];

	for (; at + size <= end; at++) {
		if (config->flash->read(config->flash, at, found, size) == 0 &&
		    sigtel_equal(found, pattern, size)) {
			return at;
		}
	}
	return UINT32_MAX;
}

static uint32_t end_of(const struct sigtel_region *region)
{
	return region->offset + region->sector_count * region->sector_size;
}

bool sigtel_sector_mentions(const struct sigtel_config *config,
			    const uint8_t id[SIGTEL_KEY_ID_SIZE])
{
	return search(config, config->state.offset, end_of(&config->state), id,
		      SIGTEL_KEY_ID_SIZE) != UINT32_MAX;
}

/* Whether a region holds a header of another geometry or of a later version. */
static bool holds_header(const struct sigtel_config *config, const struct sigtel_region *region)
{
	const uint32_t end = end_of(region);
	const uint32_t used = sigtel_flash_used(config->flash, region->offset, end);
	uint8_t head[HEAD_SIZE] = {0};

	for (uint32_t at = region->offset;; at++) {
		at = search(config, at, used, magic, sizeof(magic));
		if (at >= used || end - at < header_span(config)) {
			return false;
		}
		if (read_header(config, at, head, NULL) ||
		    (head[AT_VERSION] > FORMAT_VERSION && head[AT_VERSION] <= 15)) {
			return true;
		}
	}
}

/* Says why no sector starts with an intact header. */
static int diagnose(const struct sigtel_config *config)
{
	const uint32_t second_copy = config->state.offset + header_span(config);

	/* An update that shrinks the state region can leave the live sector in the outbox. */
	if (holds_header(config, &config->outbox)) {
		return SIGTEL_ELAYOUT;
	}
	/* An installation cut short in its first copy has signed nothing. */
	if (sigtel_flash_used(config->flash, second_copy, end_of(&config->state)) == second_copy) {
		return SIGTEL_ENOKEY;
	}
	return holds_header(config, &config->state) ? SIGTEL_ELAYOUT : SIGTEL_ECORRUPT;
}

int sigtel_sector_load(struct sigtel_store *store, uint32_t *frontier,
		       const struct sigtel_config *config)
{
	uint8_t head[HEAD_SIZE];
	uint8_t layout[AT_SEQUENCE];
	uint32_t newest = 0;
	uint8_t copies = 0;

	for (uint16_t n = 0; n < 2 * config->state.sector_count; n++) {
		const uint32_t at =
			sigtel_sector_offset(config, n / 2) + n % 2 * header_span(config);

		if (!read_header(config, at, head, NULL)) {
			continue;
		}
		const uint32_t sequence = sigtel_load32(head + AT_SEQUENCE);

		if (sequence > store->sequence) {
			store->sequence = sequence;
			store->sector = n / 2;
			newest = at;
			copies = 0;
		}
		copies += sequence == store->sequence;
	}
	if (store->sequence == 0) {
		return diagnose(config);
	}
	if (!read_header(config, newest, head, &store->key)) {
		return SIGTEL_ECORRUPT;
	}
	pack_layout(layout, config);
	if (memcmp(head, layout, sizeof(layout)) != 0) {
		return SIGTEL_ELAYOUT;
	}
	*frontier = sigtel_load32(head + AT_FRONTIER);
	sigtel_counters_unpack(&store->counters, head + AT_COUNTERS);
	store->cursor = copies == 2 ? sigtel_sector_journal(config) : 0;
	return 0;
}

bool sigtel_sector_load_checkpoint(struct sigtel_store *store, const struct sigtel_config *config)
{
	struct sigtel_block block;

	checkpoint_block(&block, store, config, store->sector, store->sequence);
	return sigtel_block_read(&block);
}

static int erase(struct sigtel_store *store, const struct sigtel_config *config, uint16_t sector)
{
	const uint16_t bit = (uint16_t)(1U << sector);

	if ((store->erased & bit) == 0 &&
	    config->flash->erase(config->flash, sigtel_sector_offset(config, sector),
				 config->state.sector_size) < 0) {
		return SIGTEL_EIO;
	}
	store->erased |= bit;
	return 0;
}

int sigtel_sector_open(struct sigtel_store *store, const struct sigtel_config *config,
		       uint32_t frontier)
{
	const uint16_t sector =
		store->sector + 1 < config->state.sector_count ? store->sector + 1 : 0;
	const uint32_t sequence = store->sequence + 1;
	uint8_t head[HEAD_SIZE];
	struct sigtel_block block;

	/* A torn erase can look blank, so only an erase since the mount is trusted. */
	int result = erase(store, config, sector);

	store->erased &= (uint16_t)~(1U << sector);
	store->cursor = 0;
	store->alone = false;

	/* The header goes last: once one copy of it is intact, the sector is the live one. */
	if (result == 0 && sigtel_chain_of(config) != NULL && frontier != 0) {
		checkpoint_block(&block, store, config, sector, sequence);
		result = sigtel_block_write(&block);
	}
	pack_layout(head, config);
	sigtel_store32(head + AT_SEQUENCE, sequence);
	sigtel_store32(head + AT_FRONTIER, frontier);
	sigtel_counters_pack(head + AT_COUNTERS, &store->counters);
	header_block(&block, config, sigtel_sector_offset(config, sector), head, &store->key);
	for (uint8_t copy = 0; result == 0 && copy < 2; copy++) {
		result = sigtel_block_write(&block);
		block.offset += header_span(config);
	}
	if (result == 0) {
		store->sector = sector;
		store->sequence = sequence;
		store->cursor = sigtel_sector_journal(config);
	}
	return result;
}

int sigtel_sector_isolate(struct sigtel_store *store, const struct sigtel_config *config)
{
	for (uint16_t sector = 0; !store->alone && sector < config->state.sector_count; sector++) {
		const uint32_t at = sigtel_sector_offset(config, sector);

		if (sector != store->sector &&
		    sigtel_flash_used(config->flash, at, at + config->state.sector_size) != at &&
		    erase(store, config, sector) < 0) {
			return SIGTEL_EIO;
		}
	}
	store->alone = true;
	return 0;
}
