/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief Winternitz one-time signatures, each of which signs the next key. See
 * docs/schemes/wots.md.
 *
 * Three macros shape a build. They must be the same in every file, and none changes a signature.
 *
 * - SIGTEL_WOTS_W: 4 or 8, to serve only such keys. Undefined, the build serves both.
 * - SIGTEL_WOTS_STRATEGY: one of the four below; (d) if undefined.
 * - SIGTEL_WOTS_NODES: for (d), the nodes stored a chain: 0, 1, 3 or 7; 7 if undefined.
 */

#ifndef SIGTEL_SCHEMES_WOTS_H_
#define SIGTEL_SCHEMES_WOTS_H_

#include <stdbool.h>

#include <sigtel/scheme.h>

/** (a) Keeps nothing between signatures. */
#define SIGTEL_WOTS_GENERIC     1
/** (b) Keeps the next key's secrets. */
#define SIGTEL_WOTS_OPTIMISED   2
/** (c) Also takes the next key from coupons. */
#define SIGTEL_WOTS_PARTITIONED 3
/** (d) Also keeps nodes along each hash chain. */
#define SIGTEL_WOTS_PRECOMPUTED 4

#ifndef SIGTEL_WOTS_STRATEGY
#define SIGTEL_WOTS_STRATEGY SIGTEL_WOTS_PRECOMPUTED
#endif

#ifndef SIGTEL_WOTS_NODES
#define SIGTEL_WOTS_NODES (SIGTEL_WOTS_STRATEGY == SIGTEL_WOTS_PRECOMPUTED ? 7 : 0)
#endif

#if SIGTEL_WOTS_NODES != 0 && SIGTEL_WOTS_STRATEGY != SIGTEL_WOTS_PRECOMPUTED
#error "wots: only strategy (d) stores nodes"
#elif SIGTEL_WOTS_NODES != 0 && SIGTEL_WOTS_NODES != 1 && SIGTEL_WOTS_NODES != 3 &&                \
	SIGTEL_WOTS_NODES != 7
#error "wots: SIGTEL_WOTS_NODES must be 0, 1, 3 or 7"
#endif

/** Hash chains in the largest one-time key of this build. */
#if !defined(SIGTEL_WOTS_W) || SIGTEL_WOTS_W == 4
#define SIGTEL_WOTS_CHAINS 67
#elif SIGTEL_WOTS_W == 8
#define SIGTEL_WOTS_CHAINS 34
#else
#error "wots: SIGTEL_WOTS_W must be 4 or 8"
#endif

#if defined(__AVR__) && SIGTEL_WOTS_CHAINS * (SIGTEL_WOTS_NODES + 1) > 68
#error "wots: these nodes do not fit an AVR's RAM; set SIGTEL_WOTS_NODES to 0"
#endif

#define SIGTEL_WOTS_HASH_SIZE     32
#define SIGTEL_WOTS_SIGNATURE_MAX (71 + SIGTEL_WOTS_CHAINS * SIGTEL_WOTS_HASH_SIZE)
#define SIGTEL_WOTS_STATE_SIZE    6
#define SIGTEL_WOTS_COUPON_SIZE   (4 + (SIGTEL_WOTS_NODES + 2) * SIGTEL_WOTS_HASH_SIZE)
#define SIGTEL_WOTS_COUPON_PARTS  SIGTEL_WOTS_CHAINS

/** @cond INTERNAL_HIDDEN */

/* A hash chain's secret, and its stored nodes. */
struct sigtel_wots_nodes {
	uint32_t words[SIGTEL_WOTS_NODES + 1][SIGTEL_WOTS_HASH_SIZE / 4];
};

/* What is kept of a one-time key from when it is announced until its signature is acknowledged. */
struct sigtel_wots_kept {
	struct sigtel_wots_nodes chains[SIGTEL_WOTS_CHAINS];
	uint8_t public_key[SIGTEL_WOTS_HASH_SIZE];
	uint32_t index;
	uint16_t anchor;
	bool valid;
};

/** @endcond */

/** The backend's context. Its fields are private. */
struct sigtel_wots {
	/* The checkpoint: the anchor in use, and the index that it signs. */
	uint8_t anchor[2];
	uint8_t start[4];

	const struct sigtel_key *key;
#if SIGTEL_WOTS_STRATEGY != SIGTEL_WOTS_GENERIC
	/* This index's key and the next, by the index's lowest bit. */
	struct sigtel_wots_kept kept[2];
#endif
};

extern const struct sigtel_scheme sigtel_scheme_wots;

#endif /* SIGTEL_SCHEMES_WOTS_H_ */
