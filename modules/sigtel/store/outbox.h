/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The queue of records that await delivery: a ring of sectors of numbered entries.
 * docs/storage.md specifies it.
 */

#ifndef SIGTEL_STORE_OUTBOX_H_
#define SIGTEL_STORE_OUTBOX_H_

#include <sigtel/signer.h>

struct sigtel_entry {
	/* In the region. */
	uint32_t offset;
	uint32_t sequence;
	uint32_t index;
	/* Of the payload. A seal has none. */
	uint16_t size;
};

static inline bool sigtel_has_outbox(const struct sigtel_config *config)
{
	return config->outbox.sector_count != 0;
}

static inline uint32_t sigtel_outbox_count(const struct sigtel_outbox *outbox)
{
	return outbox->next - outbox->first;
}

/* Finds the ends of the queue. Returns whether there is a newest entry, delivered or not. */
bool sigtel_outbox_mount(struct sigtel_signer *signer, struct sigtel_entry *newest);

/* Makes room for a payload of up to this size. Returns 0, or SIGTEL_ETOOBIG, _EFULL or _EIO. */
int sigtel_outbox_prepare(struct sigtel_signer *signer, size_t size);

/* Appends a payload for which room has been made. */
int sigtel_outbox_append(struct sigtel_signer *signer, uint32_t index, const uint8_t *payload,
			 size_t size);

/* Finds the oldest intact entry of the queue. Any before it have been destroyed. */
bool sigtel_outbox_peek(struct sigtel_signer *signer, struct sigtel_entry *entry);

/* Reads an entry's payload, unless it has been damaged. */
bool sigtel_outbox_read(struct sigtel_signer *signer, const struct sigtel_entry *entry,
			uint8_t *payload);

/* Removes the first entry, durably unless it fails. */
int sigtel_outbox_retire(struct sigtel_signer *signer);

/* Removes all entries below a sequence number, by saving the store's counters. */
int sigtel_outbox_skip(struct sigtel_signer *signer, uint32_t first);

#endif /* SIGTEL_STORE_OUTBOX_H_ */
