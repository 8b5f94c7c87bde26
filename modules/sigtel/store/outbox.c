/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Only a whole entry with a good checksum is believed. All else is searched through, one write
 * unit at a time, so a torn write or a damaged length hides no other entry.
 */

#include "store/outbox.h"

#include "crypto/bytes.h"
#include "store/block.h"
#include "store/store.h"

#define ENTRY_TAG 0xA5
#define HEAD_SIZE 11
#define DONE_TAG  0x5A

/* What a stretch of the ring holds. */
struct survey {
	struct sigtel_entry newest;
	/* The oldest entry with a payload that is still queued. */
	struct sigtel_entry oldest;
	/* One more than the highest sequence number that is marked done, or 0. */
	uint32_t done;
	bool any;
	bool queued;
};

static uint32_t done_offset(const struct sigtel_config *config, const struct sigtel_entry *entry)
{
	return entry->offset + sigtel_block_span(config->flash, HEAD_SIZE + entry->size);
}

/* An entry with a payload is followed by room for its done mark. */
static uint32_t end_of(const struct sigtel_config *config, const struct sigtel_entry *entry)
{
	return done_offset(config, entry) +
	       (entry->size > 0 ? sigtel_block_span(config->flash, 1) : 0);
}

static uint32_t seal_span(const struct sigtel_config *config)
{
	return sigtel_block_span(config->flash, HEAD_SIZE);
}

/* The end of the sector that holds an offset. */
static uint32_t sector_end(const struct sigtel_config *config, uint32_t offset)
{
	return offset - offset % config->outbox.sector_size + config->outbox.sector_size;
}

static uint32_t ring_size(const struct sigtel_config *config)
{
	return config->outbox.sector_size * config->outbox.sector_count;
}

static uint32_t wrap(const struct sigtel_config *config, uint32_t offset)
{
	return offset < ring_size(config) ? offset : 0;
}

static uint32_t used(const struct sigtel_config *config, uint32_t start, uint32_t end)
{
	const uint32_t base = config->outbox.offset;

	return sigtel_flash_used(config->flash, base + start, base + end) - base;
}

/* The seed ties a block to its place and its key, so that an earlier key's entries are void. */
static void locate(struct sigtel_block *block, const struct sigtel_signer *signer, uint32_t offset,
		   uint8_t *head, size_t head_size)
{
	*block = (struct sigtel_block){
		.flash = signer->config->flash,
		.offset = signer->config->outbox.offset + offset,
		.seed = sigtel_load32(signer->store.key.id) ^
			sigtel_load32(signer->store.key.id + 4) ^ offset,
		.head = head,
		.head_size = head_size,
	};
}

static void entry_block(struct sigtel_block *block, const struct sigtel_signer *signer,
			uint8_t head[HEAD_SIZE], const struct sigtel_entry *entry, uint8_t *payload)
{
	locate(block, signer, entry->offset, head, HEAD_SIZE);
	block->body = payload;
	block->body_size = entry->size;
}

bool sigtel_outbox_read(struct sigtel_signer *signer, const struct sigtel_entry *entry,
			uint8_t *payload)
{
	uint8_t head[HEAD_SIZE];
	struct sigtel_block block;

	entry_block(&block, signer, head, entry, payload);
	return sigtel_block_read(&block) && sigtel_load32(head + 3) == entry->sequence &&
	       sigtel_load32(head + 7) == entry->index;
}

/* Each entry spends an index, and a chained record's index is its number. */
static bool possible(const struct sigtel_signer *signer, const struct sigtel_entry *entry)
{
	return entry->size <= SIGTEL_FRAME_MAX &&
	       entry->index < sigtel_load32(signer->store.key.count) &&
	       (sigtel_chain_of(signer->config) != NULL ? entry->sequence == entry->index
							: entry->sequence <= entry->index);
}

static bool parse(struct sigtel_signer *signer, struct sigtel_entry *entry, uint32_t offset)
{
	const struct sigtel_config *config = signer->config;
	const uint32_t end = sector_end(config, offset);
	uint8_t head[HEAD_SIZE];

	if (offset + HEAD_SIZE > end ||
	    config->flash->read(config->flash, config->outbox.offset + offset, head, HEAD_SIZE) <
		    0 ||
	    head[0] != ENTRY_TAG) {
		return false;
	}
	entry->offset = offset;
	entry->size = sigtel_load16(head + 1);
	entry->sequence = sigtel_load32(head + 3);
	entry->index = sigtel_load32(head + 7);
	return possible(signer, entry) && end_of(config, entry) <= end &&
	       sigtel_outbox_read(signer, entry, NULL);
}

static void note(struct sigtel_signer *signer, struct survey *survey,
		 const struct sigtel_entry *entry)
{
	struct sigtel_block done;

	if (!survey->any || entry->sequence >= survey->newest.sequence) {
		survey->newest = *entry;
		survey->any = true;
	}
	if (entry->size == 0) {
		return;
	}
	if (entry->sequence >= signer->outbox.first &&
	    (!survey->queued || entry->sequence <= survey->oldest.sequence)) {
		survey->oldest = *entry;
		survey->queued = true;
	}
	locate(&done, signer, done_offset(signer->config, entry), NULL, 1);
	if (entry->sequence >= survey->done && sigtel_block_read(&done)) {
		survey->done = entry->sequence + 1;
	}
}

/* Looks through the whole sectors in [start, end). */
static void explore(struct sigtel_signer *signer, struct survey *survey, uint32_t start,
		    uint32_t end)
{
	const struct sigtel_config *config = signer->config;
	struct sigtel_entry entry;

	*survey = (struct survey){0};
	for (; start < end; start += config->outbox.sector_size) {
		const uint32_t limit = used(config, start, start + config->outbox.sector_size);

		for (uint32_t at = start; at < limit;) {
			if (parse(signer, &entry, at)) {
				note(signer, survey, &entry);
				at = end_of(config, &entry);
			} else {
				at += config->flash->write_size;
			}
		}
	}
}

bool sigtel_outbox_mount(struct sigtel_signer *signer, struct sigtel_entry *newest)
{
	const struct sigtel_config *config = signer->config;
	struct sigtel_outbox *outbox = &signer->outbox;
	struct survey survey;

	*outbox = (struct sigtel_outbox){.first = signer->store.counters.retired};
	explore(signer, &survey, 0, ring_size(config));
	if (survey.done > outbox->first) {
		outbox->first = survey.done;
	}
	outbox->next = outbox->first;
	if (survey.any) {
		*newest = survey.newest;
		if (newest->sequence >= outbox->next) {
			outbox->next = newest->sequence + 1;
		}
		outbox->tail =
			used(config, end_of(config, newest), sector_end(config, newest->offset));
	}
	return survey.any;
}

int sigtel_outbox_skip(struct sigtel_signer *signer, uint32_t first)
{
	signer->outbox.first = first;
	signer->store.counters.retired = first;
	return sigtel_store_save(&signer->store, signer->config);
}

int sigtel_outbox_prepare(struct sigtel_signer *signer, size_t size)
{
	const struct sigtel_config *config = signer->config;
	struct sigtel_outbox *outbox = &signer->outbox;
	const struct sigtel_entry entry = {.size = (uint16_t)size};
	const uint32_t span = end_of(config, &entry) + seal_span(config);
	uint32_t start = 0;
	struct survey survey;

	if (span > config->outbox.sector_size) {
		return SIGTEL_ETOOBIG;
	}
	/* A sector is erased just before its first entry, so a tail at its start is no room. */
	if (outbox->tail != 0) {
		start = sector_end(config, outbox->tail - 1);
		if (outbox->tail + span <= start) {
			return 0;
		}
		start = wrap(config, start);
	}
	explore(signer, &survey, start, start + config->outbox.sector_size);
	if (survey.queued) {
		return SIGTEL_EFULL;
	}
	/* The sector may hold the only sign of where the queue starts. */
	if (survey.done == outbox->first && signer->store.counters.retired != outbox->first &&
	    sigtel_outbox_skip(signer, outbox->first) < 0) {
		return SIGTEL_EIO;
	}
	if (config->flash->erase(config->flash, config->outbox.offset + start,
				 config->outbox.sector_size) < 0) {
		return SIGTEL_EIO;
	}
	outbox->tail = start;
	return 0;
}

int sigtel_outbox_append(struct sigtel_signer *signer, uint32_t index, const uint8_t *payload,
			 size_t size)
{
	struct sigtel_outbox *outbox = &signer->outbox;
	struct sigtel_entry entry = {.size = (uint16_t)size};
	uint8_t head[HEAD_SIZE] = {ENTRY_TAG};
	struct sigtel_block block;
	int result = 0;

	if (sigtel_outbox_count(outbox) == 0) {
		outbox->head = outbox->tail;
	}
	/* The number is spent even if the write fails, as the entry may be readable later. */
	sigtel_store32(head + 3, outbox->next++);
	sigtel_store32(head + 7, index);

	/* The entry, and then its seal, which tells a destroyed entry from a torn one. */
	for (uint8_t pass = 0; result == 0 && pass < 2; pass++) {
		entry.offset = outbox->tail;
		outbox->tail = end_of(signer->config, &entry);
		sigtel_store16(head + 1, entry.size);
		entry_block(&block, signer, head, &entry, (uint8_t *)payload);
		result = sigtel_block_write(&block);
		entry.size = 0;
	}
	return result;
}

static bool is_first(struct sigtel_signer *signer, struct sigtel_entry *entry, uint32_t offset)
{
	return parse(signer, entry, wrap(signer->config, offset)) && entry->size > 0 &&
	       entry->sequence == signer->outbox.first;
}

bool sigtel_outbox_peek(struct sigtel_signer *signer, struct sigtel_entry *entry)
{
	const struct sigtel_config *config = signer->config;
	struct sigtel_outbox *outbox = &signer->outbox;
	struct survey survey;

	if (!is_first(signer, entry, outbox->head) &&
	    !is_first(signer, entry, sector_end(config, outbox->head))) {
		explore(signer, &survey, 0, ring_size(config));
		if (!survey.queued) {
			return false;
		}
		*entry = survey.oldest;
	}
	outbox->head = entry->offset;
	return true;
}

int sigtel_outbox_retire(struct sigtel_signer *signer)
{
	const struct sigtel_config *config = signer->config;
	struct sigtel_outbox *outbox = &signer->outbox;
	uint8_t tag = DONE_TAG;
	struct sigtel_entry entry;
	struct sigtel_block done;

	if (is_first(signer, &entry, outbox->head)) {
		const uint32_t at = done_offset(config, &entry);
		const uint32_t end = end_of(config, &entry);

		outbox->head = end + seal_span(config);
		locate(&done, signer, at, &tag, 1);
		if (used(config, at, end) == at && sigtel_block_write(&done) == 0) {
			outbox->first++;
			return 0;
		}
	}
	/* The entry or the place for its mark is damaged. */
	return sigtel_outbox_skip(signer, outbox->first + 1);
}
