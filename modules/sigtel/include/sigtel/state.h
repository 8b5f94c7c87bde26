/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The private parts of a signer, declared here so that callers can allocate one.
 */

#ifndef SIGTEL_STATE_H_
#define SIGTEL_STATE_H_

#include <stdbool.h>

#include <sigtel/flash.h>
#include <sigtel/scheme.h>

/** @cond INTERNAL_HIDDEN */

/* What each journal entry of the store says. */
struct sigtel_counters {
	/* No signature has left under this index or a higher one. */
	uint32_t mark;
	uint32_t boot;
	/* Outbox entries below this sequence number are finished with. */
	uint32_t retired;
	uint32_t dropped;
	uint16_t lost;
	/* The next entry raises the mark by at most 2^growth. */
	uint8_t growth;
	uint8_t flags;
};

struct sigtel_store {
	struct sigtel_key key;
	struct sigtel_counters counters;
	/* Chained schemes: of the record under index mark - 1, while it is committed. */
	uint8_t digest[SIGTEL_DIGEST_SIZE];
	/* Of the live sector's header. */
	uint32_t sequence;
	/* Where the next journal entry goes; 0 if the next write must open a new sector. */
	uint32_t cursor;
	uint16_t sector;
	/* Bit n: sector n was erased since the store was mounted. */
	uint16_t erased;
	/* No other sector holds a header. */
	bool alone;
	/* The newest entry is whole, and was written since the store was mounted. */
	bool fresh;
};

struct sigtel_outbox {
	/* Sequence numbers of the oldest entry that is not retired, and of the next to come. */
	uint32_t first;
	uint32_t next;
	/* Offsets in the region: where the oldest probably is, and the end of the newest. */
	uint32_t head;
	uint32_t tail;
};

/** @endcond */

#endif /* SIGTEL_STATE_H_ */
