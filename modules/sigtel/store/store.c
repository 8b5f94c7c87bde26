/* SPDX-License-Identifier: Apache-2.0 */

#include "store/store.h"

#include <string.h>

#include "crypto/arch.h"
#include "crypto/bytes.h"
#include "store/block.h"

static const uint8_t no_nonce[SIGTEL_NONCE_SIZE];

static size_t digest_size(const struct sigtel_config *config)
{
	return sigtel_chain_of(config) != NULL ? SIGTEL_DIGEST_SIZE : 0;
}

/* Of one copy of a journal entry. */
static uint32_t entry_span(const struct sigtel_config *config)
{
	return sigtel_block_span(config->flash, SIGTEL_COUNTERS_SIZE + digest_size(config));
}

static void entry_block(struct sigtel_block *block, const struct sigtel_store *store,
			const struct sigtel_config *config, uint8_t *counters, uint8_t *digest)
{
	*block = (struct sigtel_block){
		.flash = config->flash,
		.seed = store->sequence,
		.head = counters,
		.head_size = SIGTEL_COUNTERS_SIZE,
		.body = digest,
		.body_size = digest_size(config),
	};
}

static void raise_mark(struct sigtel_store *store, uint32_t step)
{
	const uint32_t count = sigtel_load32(store->key.count);
	struct sigtel_counters *counters = &store->counters;

	counters->mark = count - counters->mark > step ? counters->mark + step : count;
	counters->flags &= (uint8_t)~SIGTEL_FLAG_EXACT;
}

/* A checksum can hold by chance, or on a file that was made by hand. */
static bool possible(const struct sigtel_store *store, const struct sigtel_counters *counters)
{
	const uint32_t count = sigtel_load32(store->key.count);

	return counters->mark <= count && counters->retired <= count &&
	       counters->growth <= SIGTEL_GROWTH_MAX;
}

bool sigtel_store_fits(const struct sigtel_config *config)
{
	return config->state.sector_count >= 2 && config->state.sector_count <= 16 &&
	       config->state.sector_size >=
		       sigtel_sector_journal(config) + 2 * entry_span(config) &&
	       config->reserve_log2 <= SIGTEL_GROWTH_MAX;
}

/*
 * Counts an entry with no readable copy as made. Nothing is released before both copies are
 * written, so a blank second copy shows that its writer stopped there and started over small.
 * Returns whether a chain's state can still be trusted.
 */
static bool assume_entry(struct sigtel_store *store, const struct sigtel_config *config,
			 bool abandoned)
{
	struct sigtel_counters *counters = &store->counters;

	if (sigtel_chain_of(config) == NULL) {
		raise_mark(store, UINT32_C(1) << counters->growth);
	} else if (!abandoned) {
		raise_mark(store, 1);
	}
	if (abandoned) {
		counters->growth = 0;
	} else {
		counters->growth += counters->growth < SIGTEL_GROWTH_MAX;
		counters->boot++;
	}
	return abandoned;
}

static bool read_entry(struct sigtel_counters *counters, const struct sigtel_store *store,
		       const struct sigtel_block *entry)
{
	if (!sigtel_block_read(entry)) {
		return false;
	}
	sigtel_counters_unpack(counters, entry->head);
	return possible(store, counters);
}

/* Takes over a readable entry. A commit that it no longer holds was acknowledged. */
static void apply_entry(struct sigtel_store *store, const struct sigtel_config *config,
			const struct sigtel_counters *counters, const uint8_t *digest, bool trusted)
{
	const struct sigtel_chain_ops *chain = sigtel_chain_of(config);
	const struct sigtel_counters before = store->counters;

	store->counters = *counters;
	if (chain == NULL) {
		return;
	}
	if (trusted && (before.flags & SIGTEL_FLAG_COMMITTED) != 0 &&
	    ((store->counters.flags & SIGTEL_FLAG_COMMITTED) == 0 ||
	     store->counters.mark != before.mark)) {
		chain->advance(config->context, before.mark - 1, store->digest);
	}
	memcpy(store->digest, digest, sizeof(store->digest));
}

/* Reads the journal. Returns the number of entries, and clears `trusted` if one was lost. */
SIGTEL_OWN_FRAME static uint32_t replay(struct sigtel_store *store,
					const struct sigtel_config *config, bool *trusted)
{
	const uint32_t base = sigtel_sector_offset(config, store->sector);
	const uint32_t end = base + config->state.sector_size;
	const uint32_t span = entry_span(config);
	uint32_t at = base + sigtel_sector_journal(config);
	const uint32_t used = sigtel_flash_used(config->flash, at, end);
	uint8_t counters[SIGTEL_COUNTERS_SIZE];
	uint8_t digest[SIGTEL_DIGEST_SIZE];
	struct sigtel_block entry;
	uint32_t entries = 0;

	entry_block(&entry, store, config, counters, digest);
	for (; at < used && at + 2 * span <= end; at += 2 * span, entries++) {
		const uint32_t second = at + span;
		struct sigtel_counters found;
		bool readable = false;

		for (entry.offset = at; !readable && entry.offset <= second; entry.offset += span) {
			readable = read_entry(&found, store, &entry);
		}
		if (readable) {
			apply_entry(store, config, &found, digest, *trusted);
		} else if (!assume_entry(store, config,
					 sigtel_flash_used(config->flash, second, second + span) ==
						 second)) {
			*trusted = false;
		}
	}
	if (store->cursor != 0) {
		store->cursor = at - base;
	}
	return entries;
}

int sigtel_store_open_backend(const struct sigtel_config *config, const struct sigtel_key *key)
{
	sigtel_wipe(config->context, config->scheme->context_size);
	return config->scheme->open(config->context, key);
}

static int replay_chain(struct sigtel_store *store, const struct sigtel_config *config,
			const struct sigtel_chain_ops *chain, uint32_t frontier)
{
	struct sigtel_counters *counters = &store->counters;
	bool trusted = true;

	if (frontier != 0) {
		trusted = sigtel_sector_load_checkpoint(store, config) &&
			  (chain->consistent == NULL || chain->consistent(config->context));
	} else if (chain->restart(config->context, 0, 0, no_nonce) == 0) {
		frontier = chain->frontier(config->context);
	} else {
		return SIGTEL_ESCHEME;
	}
	const uint32_t entries = replay(store, config, &trusted);

	if (trusted) {
		return 0;
	}
	/* Start beyond all that the header's commit and the journal's can have touched. */
	frontier += chain->frontier_step * (entries + 1);
	counters->flags = SIGTEL_FLAG_BROKEN;
	store->cursor = 0;
	if (sigtel_store_open_backend(config, &store->key) < 0 ||
	    chain->restart(config->context, frontier, counters->mark, no_nonce) < 0) {
		return SIGTEL_ECORRUPT;
	}
	return 0;
}

int sigtel_store_mount(struct sigtel_store *store, const struct sigtel_config *config)
{
	const struct sigtel_chain_ops *chain = sigtel_chain_of(config);
	uint32_t frontier = 0;
	bool trusted = true;

	sigtel_wipe(store, sizeof(*store));
	int result = sigtel_sector_load(store, &frontier, config);

	if (result == 0 && !possible(store, &store->counters)) {
		result = SIGTEL_ECORRUPT;
	}
	if (result == 0) {
		result = store->key.scheme == config->scheme->id
				 ? sigtel_store_open_backend(config, &store->key)
				 : SIGTEL_ESCHEME;
	}
	if (result == 0 && chain != NULL) {
		result = replay_chain(store, config, chain, frontier);
	} else if (result == 0) {
		replay(store, config, &trusted);
	}
	if (result < 0) {
		sigtel_wipe(store, sizeof(*store));
		sigtel_wipe(config->context, config->scheme->context_size);
		return result;
	}
	store->counters.boot++;
	store->counters.growth = 0;
	return 0;
}

SIGTEL_OWN_FRAME static int append(struct sigtel_store *store, const struct sigtel_config *config)
{
	const uint32_t span = entry_span(config);
	uint8_t counters[SIGTEL_COUNTERS_SIZE];
	struct sigtel_block entry;

	sigtel_counters_pack(counters, &store->counters);
	entry_block(&entry, store, config, counters, store->digest);
	entry.offset = sigtel_sector_offset(config, store->sector) + store->cursor;
	store->cursor += 2 * span;
	if (sigtel_block_write(&entry) < 0) {
		return SIGTEL_EIO;
	}
	entry.offset += span;
	return sigtel_block_write(&entry);
}

int sigtel_store_save(struct sigtel_store *store, const struct sigtel_config *config)
{
	const struct sigtel_chain_ops *chain = sigtel_chain_of(config);
	int result;

	if (store->cursor != 0 &&
	    store->cursor + 2 * entry_span(config) <= config->state.sector_size) {
		result = append(store, config);
	} else {
		result = sigtel_sector_open(store, config,
					    chain != NULL ? chain->frontier(config->context) : 0);
	}
	if (result == 0) {
		result = sigtel_sector_isolate(store, config);
	}
	if (result < 0) {
		/* What the failed write left is unknown, so the next one starts a clean sector. */
		store->cursor = 0;
	}
	store->fresh = result == 0;
	return result;
}

int sigtel_store_reserve(struct sigtel_store *store, const struct sigtel_config *config)
{
	struct sigtel_counters *counters = &store->counters;
	const uint32_t mark = counters->mark;

	raise_mark(store, UINT32_C(1) << counters->growth);
	counters->growth += counters->growth < config->reserve_log2;

	const int result = sigtel_store_save(store, config);

	if (result < 0) {
		counters->mark = mark;
		counters->growth = 0;
	}
	return result;
}

int sigtel_store_write_key(struct sigtel_store *store, const struct sigtel_config *config,
			   const struct sigtel_key *key)
{
	int result = 0;

	if (store->sequence == 0) {
		/* No sector is live: clear them all, and let the first come next. */
		store->sector = config->state.sector_count;
		result = sigtel_sector_isolate(store, config);
	}
	store->key = *key;
	store->counters = (struct sigtel_counters){.flags = SIGTEL_FLAG_EXACT};
	if (result == 0) {
		result = sigtel_sector_open(store, config, 0);
	}
	return result == 0 ? sigtel_sector_isolate(store, config) : result;
}
