/* SPDX-License-Identifier: Apache-2.0 */

/* Sends the outbox's frames and takes the server's replies. docs/protocol.md has the rules. */

#include "link/delivery.h"

#include <string.h>

#include "crypto/arch.h"
#include "crypto/blake2s.h"
#include "signer/chain.h"
#include "store/store.h"

#define REPLY_VERSION 1
#define MAC_SIZE      16

/* Offsets in a reply. */
enum {
	AT_TYPE = 1,
	AT_ARGUMENT = 2,
	AT_KEY_ID = 10,
	AT_INDEX = 18,
	AT_MAC = 22,
};

enum reply_type {
	ACKNOWLEDGE = 1,
	CHALLENGE = 2,
	REFUSE = 3,
	RESYNCHRONISE = 4,
};

static void end_flight(struct sigtel_signer *signer)
{
	memset(&signer->flight, 0, sizeof(signer->flight));
}

int sigtel_delivered(struct sigtel_signer *signer)
{
	end_flight(signer);
	return sigtel_outbox_retire(signer);
}

/* Gives up the oldest records of the queue, and counts them. */
static int lose(struct sigtel_signer *signer, uint32_t records)
{
	struct sigtel_counters *counters = &signer->store.counters;

	counters->lost = records < (uint32_t)(UINT16_MAX - counters->lost)
				 ? (uint16_t)(counters->lost + records)
				 : UINT16_MAX;
	if (sigtel_chain_of(signer->config) != NULL) {
		counters->flags |= SIGTEL_FLAG_BROKEN;
	}
	signer->news.losses = true;
	end_flight(signer);
	return sigtel_outbox_skip(signer, signer->outbox.first + records);
}

/* Puts the first queued frame in the buffer. Returns its size, 0 if it is lost, or an error. */
static int load(struct sigtel_signer *signer)
{
	const struct sigtel_config *config = signer->config;
	const struct sigtel_outbox *outbox = &signer->outbox;
	struct sigtel_entry entry;
	int size = SIGTEL_ECORRUPT;

	if (!sigtel_outbox_peek(signer, &entry)) {
		return lose(signer, sigtel_outbox_count(outbox));
	}
	if (entry.sequence != outbox->first) {
		return lose(signer, entry.sequence - outbox->first);
	}
	if (sigtel_chain_of(config) != NULL) {
		size = sigtel_chain_release(signer, &entry);
	} else if (entry.size <= config->frame_size &&
		   sigtel_outbox_read(signer, &entry, config->frame)) {
		size = entry.size;
	}
	signer->flight.index = entry.index;
	return size == SIGTEL_ECORRUPT ? lose(signer, 1) : size;
}

static void start_flight(struct sigtel_signer *signer)
{
	struct sigtel_domain domain;
	uint8_t hash[SIGTEL_HASH_SIZE];

	sigtel_domain_init(&domain, &signer->store.key, SIGTEL_PURPOSE_FRAME, signer->flight.index);
	sigtel_hash(hash, &domain, NULL, 0, signer->config->frame, signer->flight.size);
	memcpy(signer->flight.hash, hash, sizeof(signer->flight.hash));
	signer->flight.active = true;
}

static uint32_t back_off(struct sigtel_signer *signer, uint32_t now_ms)
{
	const struct sigtel_config *config = signer->config;
	const uint32_t wait = signer->flight.wait_ms;

	signer->flight.sent_ms = now_ms;
	if (wait == 0) {
		signer->flight.wait_ms = config->retry_min_ms;
	} else {
		signer->flight.wait_ms =
			wait > config->retry_max_ms / 2 ? config->retry_max_ms : 2 * wait;
	}
	return signer->flight.wait_ms;
}

uint32_t sigtel_poll(struct sigtel_signer *signer, uint32_t now_ms)
{
	const struct sigtel_config *config = signer->config;
	const uint32_t waited = now_ms - signer->flight.sent_ms;

	if (signer->fault < 0 || sigtel_outbox_count(&signer->outbox) == 0) {
		return SIGTEL_IDLE;
	}
	if (waited < signer->flight.wait_ms) {
		return signer->flight.wait_ms - waited;
	}
	if (signer->flight.size == 0) {
		const int size = load(signer);

		if (size == SIGTEL_EEXHAUSTED) {
			signer->fault = SIGTEL_EEXHAUSTED;
			return SIGTEL_IDLE;
		}
		if (size <= 0) {
			return size == 0 ? 0 : back_off(signer, now_ms);
		}
		signer->flight.size = (size_t)size;
	}
	if (!config->one_way && !signer->flight.active) {
		start_flight(signer);
	}
	if (config->link->send(config->link, config->frame, signer->flight.size) < 0 ||
	    !config->one_way) {
		return back_off(signer, now_ms);
	}
	return sigtel_delivered(signer) < 0 ? back_off(signer, now_ms) : 0;
}

SIGTEL_OWN_FRAME static bool authentic(const struct sigtel_signer *signer,
				       const uint8_t reply[SIGTEL_REPLY_SIZE])
{
	const struct sigtel_key *key = &signer->store.key;
	uint8_t covered[AT_KEY_ID + sizeof(signer->flight.hash)];
	uint8_t mac[SIGTEL_HASH_SIZE];
	struct sigtel_domain domain;

	if (!signer->flight.active || reply[0] != REPLY_VERSION ||
	    memcmp(reply + AT_KEY_ID, key->id, SIGTEL_KEY_ID_SIZE) != 0 ||
	    sigtel_load32(reply + AT_INDEX) != signer->flight.index) {
		return false;
	}
	memcpy(covered, reply, AT_KEY_ID);
	memcpy(covered + AT_KEY_ID, signer->flight.hash, sizeof(signer->flight.hash));
	sigtel_domain_init(&domain, key, SIGTEL_PURPOSE_REPLY, signer->flight.index);
	sigtel_hash(mac, &domain, key->ack, sizeof(key->ack), covered, sizeof(covered));

	const bool equal = sigtel_equal(mac, reply + AT_MAC, MAC_SIZE);

	sigtel_wipe(mac, sizeof(mac));
	return equal;
}

int sigtel_receive(struct sigtel_signer *signer, const uint8_t *reply, size_t size)
{
	const uint32_t index = signer->flight.index;
	int outcome = SIGTEL_ACKNOWLEDGED;
	int result;

	if (signer->fault < 0) {
		return signer->fault;
	}
	if (size != SIGTEL_REPLY_SIZE || !authentic(signer, reply)) {
		return SIGTEL_EAUTH;
	}
	const uint8_t type = reply[AT_TYPE];

	if (type == CHALLENGE) {
		memcpy(signer->news.challenge, reply + AT_ARGUMENT, SIGTEL_NONCE_SIZE);
		signer->news.challenged = true;
	}
	if (type == ACKNOWLEDGE || type == CHALLENGE) {
		result = sigtel_delivered(signer);
	} else if (type == REFUSE) {
		outcome = SIGTEL_REFUSED;
		result = lose(signer, 1);
	} else if (type == RESYNCHRONISE && sigtel_chain_of(signer->config) != NULL) {
		outcome = SIGTEL_RESYNCHRONISED;
		result = sigtel_chain_restart(signer, index, reply + AT_ARGUMENT);
		end_flight(signer);
	} else {
		return SIGTEL_EINVAL;
	}
	return result < 0 ? result : outcome;
}
