/* SPDX-License-Identifier: Apache-2.0 */

#include <sigtel/signer.h>

#include <string.h>

#include "crypto/bytes.h"
#include "signer/frame.h"
#include "store/outbox.h"
#include "store/store.h"

static bool region_fits(const struct sigtel_region *region, const struct sigtel_flash *flash)
{
	return ((region->offset | region->sector_size) & (flash->write_size - 1U)) == 0;
}

static bool overlap(const struct sigtel_region *a, const struct sigtel_region *b)
{
	return a->offset >= b->offset && a->offset - b->offset < b->sector_size * b->sector_count;
}

static bool usable(const struct sigtel_config *config)
{
	const struct sigtel_flash *flash = config->flash;
	const bool chained = config->scheme->chain != NULL;

	if (flash->write_size == 0 || flash->write_size > SIGTEL_WRITE_SIZE_MAX ||
	    (flash->write_size & (flash->write_size - 1U)) != 0 ||
	    !region_fits(&config->state, flash) || !sigtel_store_fits(config) ||
	    sigtel_frame_bound(config, 1) == 0) {
		return false;
	}
	if (!sigtel_has_outbox(config)) {
		return !chained;
	}
	if (chained && (sigtel_chain_of(config) == NULL || config->one_way ||
			config->scheme->recovered != 0)) {
		return false;
	}
	return config->outbox.sector_count >= 2 && config->outbox.sector_size > 0 &&
	       region_fits(&config->outbox, flash) && !overlap(&config->state, &config->outbox) &&
	       !overlap(&config->outbox, &config->state) && config->retry_min_ms > 0 &&
	       config->retry_min_ms <= config->retry_max_ms;
}

static bool has_key(const struct sigtel_signer *signer)
{
	return signer->fault == 0 || signer->fault == SIGTEL_EEXHAUSTED;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

static int mount(struct sigtel_signer *signer, const struct sigtel_config *config)
{
	struct sigtel_counters *counters = &signer->store.counters;
	struct sigtel_news *news = &signer->news;
	struct sigtel_entry newest;
	uint32_t spent = 0;

	sigtel_wipe(signer, sizeof(*signer));
	signer->config = config;
	signer->fault = (int8_t)sigtel_store_mount(&signer->store, config);
	if (signer->fault < 0) {
		return signer->fault;
	}
	news->booted = true;
	news->losses = true;
	if (sigtel_has_outbox(config) && sigtel_outbox_mount(signer, &newest)) {
		news->previous = SIGTEL_PREVIOUS_KNOWN;
		news->previous_index = newest.index;
		spent = newest.index + 1;
	} else if (counters->mark == 0) {
		news->previous = SIGTEL_PREVIOUS_NONE;
	} else if ((counters->flags & SIGTEL_FLAG_EXACT) != 0) {
		news->previous = SIGTEL_PREVIOUS_KNOWN;
		news->previous_index = counters->mark - 1;
	}
	if (sigtel_chain_of(config) != NULL) {
		/* A chained record's index is its number in the queue. */
		signer->outbox.next = larger(signer->outbox.next, counters->mark);
		signer->next_index = signer->outbox.next;
	} else {
		/* Each entry of the outbox has spent an index, whatever the journal says. */
		counters->mark = larger(counters->mark, larger(spent, signer->outbox.next));
		signer->next_index = counters->mark;
	}
	return 0;
}

int sigtel_open(struct sigtel_signer *signer, const struct sigtel_config *config)
{
	if (!usable(config)) {
		*signer = (struct sigtel_signer){.config = config, .fault = SIGTEL_EINVAL};
		return SIGTEL_EINVAL;
	}
	return mount(signer, config);
}

static int write_key(struct sigtel_signer *signer, const struct sigtel_key *key)
{
	const struct sigtel_config *config = signer->config;

	if (key->scheme != config->scheme->id) {
		return SIGTEL_ESCHEME;
	}
	int result = sigtel_store_open_backend(config, key);

	if (result == 0) {
		result = sigtel_store_write_key(&signer->store, config, key);
	}
	/* The context is overwritten either way, and the flash says which key is now in force. */
	const int mounted = mount(signer, config);

	return result < 0 ? result : mounted;
}

int sigtel_install_key(struct sigtel_signer *signer, const struct sigtel_key *key)
{
	if (has_key(signer)) {
		return SIGTEL_EPROVISIONED;
	}
	if (signer->fault != SIGTEL_ENOKEY && signer->fault != SIGTEL_ECORRUPT) {
		return signer->fault;
	}
	if (signer->fault == SIGTEL_ECORRUPT && sigtel_sector_mentions(signer->config, key->id)) {
		return SIGTEL_ESTALE;
	}
	return write_key(signer, key);
}

static bool is_newer(const struct sigtel_key *key, const struct sigtel_key *than)
{
	size_t at = sizeof(key->generation) - 1;

	while (at > 0 && key->generation[at] == than->generation[at]) {
		at--;
	}
	return key->generation[at] > than->generation[at];
}

int sigtel_replace_key(struct sigtel_signer *signer, const struct sigtel_key *key)
{
	bool (*confirmed)(void) = signer->config->image_confirmed;

	if (!has_key(signer)) {
		return signer->fault;
	}
	if (!is_newer(key, &signer->store.key)) {
		return SIGTEL_ESTALE;
	}
	/* A chain that ran out of key material can never deliver its queue. */
	if ((signer->fault == 0 && sigtel_outbox_count(&signer->outbox) > 0) ||
	    (confirmed != NULL && !confirmed())) {
		return SIGTEL_EBUSY;
	}
	return write_key(signer, key);
}

/* A chained record is signed when its turn comes, so the queue takes the record itself. */
static int queue_chained(struct sigtel_signer *signer, const uint8_t *record, size_t size)
{
	int result = sigtel_outbox_prepare(signer, size);

	if (result == 0 && !signer->store.fresh) {
		/* The record holds the boot count. */
		result = sigtel_store_save(&signer->store, signer->config);
	}
	return result == 0 ? sigtel_outbox_append(signer, signer->next_index++, record, size)
			   : result;
}

static int sign_unordered(struct sigtel_signer *signer, const uint8_t *record, size_t size,
			  size_t bound)
{
	const struct sigtel_config *config = signer->config;
	int result = sigtel_has_outbox(config) ? sigtel_outbox_prepare(signer, bound) : 0;

	if (result == 0 && signer->next_index == signer->store.counters.mark) {
		result = sigtel_store_reserve(&signer->store, config);
	}
	if (result < 0) {
		return result;
	}
	const uint32_t index = signer->next_index++;

	result = sigtel_frame_sign(signer, index, record, size);
	if (result < 0) {
		return result;
	}
	if (sigtel_has_outbox(config)) {
		return sigtel_outbox_append(signer, index, config->frame, (size_t)result);
	}
	return config->link->send(config->link, config->frame, (size_t)result) < 0 ? SIGTEL_EIO : 0;
}

int sigtel_sign(struct sigtel_signer *signer, uint32_t *index, const uint8_t *record, size_t size)
{
	const uint32_t next = signer->next_index;

	if (signer->fault < 0) {
		return signer->fault;
	}
	const size_t bound = sigtel_frame_bound(signer->config, size);

	if (size == 0 || bound == 0) {
		return size == 0 ? SIGTEL_EINVAL : SIGTEL_ETOOBIG;
	}
	if (next >= sigtel_load32(signer->store.key.count)) {
		return SIGTEL_EEXHAUSTED;
	}
	const int result = sigtel_chain_of(signer->config) != NULL
				   ? queue_chained(signer, record, size)
				   : sign_unordered(signer, record, size, bound);

	if (result == 0) {
		signer->news.booted = false;
		signer->news.losses = false;
		signer->news.challenged = false;
		if (index != NULL) {
			*index = next;
		}
	}
	return result;
}

int sigtel_count_dropped(struct sigtel_signer *signer, uint16_t readings)
{
	if (signer->fault < 0) {
		return signer->fault;
	}
	signer->store.counters.dropped += readings;
	signer->news.losses = true;
	return sigtel_store_save(&signer->store, signer->config);
}

void sigtel_status(const struct sigtel_signer *signer, struct sigtel_status *status)
{
	const struct sigtel_store *store = &signer->store;
	const uint32_t count = sigtel_load32(store->key.count);

	*status = (struct sigtel_status){
		.fault = signer->fault,
		.next_index = signer->next_index,
		.remaining = signer->fault == 0 ? count - signer->next_index : 0,
		.queued = sigtel_outbox_count(&signer->outbox),
		.boot = store->counters.boot,
		.dropped = store->counters.dropped,
		.lost = store->counters.lost,
	};
	memcpy(status->key_id, store->key.id, SIGTEL_KEY_ID_SIZE);
}

uint32_t sigtel_signing_index(const struct sigtel_signer *signer)
{
	if (sigtel_chain_of(signer->config) == NULL) {
		return signer->next_index;
	}
	return signer->outbox.first + (signer->flight.size != 0);
}

int sigtel_close(struct sigtel_signer *signer)
{
	const struct sigtel_config *config = signer->config;
	struct sigtel_counters *counters = &signer->store.counters;
	int result = 0;

	/* Until a record is accepted, a reset may have skipped the indices below the next. */
	if (signer->fault == 0 && sigtel_chain_of(config) == NULL && !signer->news.booted) {
		counters->mark = signer->next_index;
		counters->growth = 0;
		counters->flags |= SIGTEL_FLAG_EXACT;
		result = sigtel_store_save(&signer->store, config);
	}
	sigtel_wipe(config->context, config->scheme->context_size);
	sigtel_wipe(signer, sizeof(*signer));
	signer->config = config;
	signer->fault = SIGTEL_EINVAL;
	return result;
}
