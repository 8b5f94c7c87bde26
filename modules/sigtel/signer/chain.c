/* SPDX-License-Identifier: Apache-2.0 */

#include "signer/chain.h"

#include <string.h>

#include "signer/frame.h"
#include "store/store.h"

/* Moves the chain past the committed record, whose signature is never made again. */
static void settle(struct sigtel_signer *signer)
{
	struct sigtel_store *store = &signer->store;

	if ((store->counters.flags & SIGTEL_FLAG_COMMITTED) != 0) {
		signer->config->scheme->chain->advance(signer->config->context,
						       store->counters.mark - 1, store->digest);
		store->counters.flags &= (uint8_t)~SIGTEL_FLAG_COMMITTED;
	}
}

int sigtel_chain_restart(struct sigtel_signer *signer, uint32_t index,
			 const uint8_t nonce[SIGTEL_NONCE_SIZE])
{
	const struct sigtel_chain_ops *chain = signer->config->scheme->chain;
	void *context = signer->config->context;
	struct sigtel_store *store = &signer->store;

	settle(signer);
	const int result = chain->restart(context, chain->frontier(context), index, nonce);

	if (result < 0) {
		store->counters.flags |= SIGTEL_FLAG_BROKEN;
		return result;
	}
	store->counters.flags &= (uint8_t)~SIGTEL_FLAG_BROKEN;
	/* The journal cannot express a restart, so the next save writes a checkpoint. */
	store->cursor = 0;
	return 0;
}

int sigtel_chain_release(struct sigtel_signer *signer, const struct sigtel_entry *entry)
{
	static const uint8_t no_nonce[SIGTEL_NONCE_SIZE];
	const struct sigtel_config *config = signer->config;
	struct sigtel_store *store = &signer->store;
	struct sigtel_counters *counters = &store->counters;
	uint8_t *record = sigtel_frame_begin(signer, entry->index, entry->size);
	const struct sigtel_message message = {record, entry->size, entry->index, NULL};
	uint8_t digest[SIGTEL_DIGEST_SIZE];
	int result = 0;

	if (sigtel_frame_bound(config, entry->size) == 0 ||
	    !sigtel_outbox_read(signer, entry, record)) {
		return SIGTEL_ECORRUPT;
	}
	if (counters->mark != entry->index + 1) {
		settle(signer);
	}
	if ((counters->flags & SIGTEL_FLAG_COMMITTED) != 0) {
		/* A retry. Other bytes under the same one-time key would give the key away. */
		config->scheme->chain->digest(config->context, digest, &message);
		if (memcmp(digest, store->digest, sizeof(digest)) != 0) {
			counters->flags |= SIGTEL_FLAG_BROKEN;
		}
	}
	if ((counters->flags & SIGTEL_FLAG_BROKEN) != 0) {
		result = sigtel_chain_restart(signer, entry->index, no_nonce);
	}
	if (result == 0 && (counters->flags & SIGTEL_FLAG_COMMITTED) == 0) {
		config->scheme->chain->digest(config->context, store->digest, &message);
		counters->flags = SIGTEL_FLAG_COMMITTED;
		counters->mark = entry->index + 1;
		store->fresh = false;
	}
	/* A commit from before the reset may have only one copy, so it is written again too. */
	if (result == 0 && !store->fresh) {
		result = sigtel_outbox_skip(signer, entry->sequence);
	}
	return result == 0 ? sigtel_frame_sign(signer, entry->index, record, entry->size) : result;
}
