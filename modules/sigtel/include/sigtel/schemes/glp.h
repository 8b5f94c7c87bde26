/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief GLP lattice signatures, for research only. See docs/schemes/glp.md.
 *
 * Firmware opts in by defining SIGTEL_GLP_ALLOW_RESEARCH. Two more macros shape a build. They must
 * be the same in every file, and neither changes a signature.
 *
 * - SIGTEL_GLP_ON_THE_FLY: computes the NTT's operands, to save their 2 KB table.
 * - SIGTEL_GLP_COUPON_PARTS: candidates precomputed for each index; 0 for monolithic signing.
 */

#ifndef SIGTEL_SCHEMES_GLP_H_
#define SIGTEL_SCHEMES_GLP_H_

#include <sigtel/scheme.h>

#ifndef SIGTEL_GLP_ALLOW_RESEARCH
#error "glp is for research only, with under 100 bits of security; define SIGTEL_GLP_ALLOW_RESEARCH"
#endif

#ifdef __AVR__
#error "glp needs 9 KB of RAM for its context, which is more than an AVR has; choose hors or wots"
#endif

/** 16 candidates are enough for nine signatures in ten. */
#ifndef SIGTEL_GLP_COUPON_PARTS
#define SIGTEL_GLP_COUPON_PARTS 16
#endif

#define SIGTEL_GLP_N              512
#define SIGTEL_GLP_HASH_SIZE      32
#define SIGTEL_GLP_SIGNATURE_SIZE (SIGTEL_GLP_HASH_SIZE + 2 * SIGTEL_GLP_N * 15 / 8)
#define SIGTEL_GLP_COUPON_SIZE    (SIGTEL_GLP_HASH_SIZE + 2 * SIGTEL_GLP_N * 2)

/** @cond INTERNAL_HIDDEN */

/* The message-independent half of one attempt at a signature. */
struct sigtel_glp_coupon {
	/* y1 and y2, each coefficient raised by 2^14 - 1. Signing turns them into z1 and z2. */
	uint16_t masks[2][SIGTEL_GLP_N];
	/* The hash of a * y1 + y2. */
	uint8_t commitment[SIGTEL_GLP_HASH_SIZE];
};

/** @endcond */

/** The backend's context. Its fields are private. */
struct sigtel_glp {
	const struct sigtel_key *key;
	/* The public polynomial, transformed. */
	int32_t a[SIGTEL_GLP_N];
	/* For s1 and s2: s, -s and s again, each coefficient raised by 1. A slice is +-x^n * s. */
	uint8_t secrets[2][3 * SIGTEL_GLP_N];
	/* Scratch memory, too large for a stack. */
	int32_t product[SIGTEL_GLP_N];
	struct sigtel_glp_coupon own;
};

extern const struct sigtel_scheme sigtel_scheme_glp;

#endif /* SIGTEL_SCHEMES_GLP_H_ */
