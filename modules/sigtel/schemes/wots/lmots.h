/* SPDX-License-Identifier: Apache-2.0 */

/* The hashes of LM-OTS (RFC 8554, section 4), with n = 32 and q = 0. Calls fail as in sha256.h. */

#ifndef SIGTEL_SCHEMES_WOTS_LMOTS_H_
#define SIGTEL_SCHEMES_WOTS_LMOTS_H_

#include "crypto/domain.h"
#include "schemes/wots/sha256.h"

#define SIGTEL_LMOTS_N          SIGTEL_SHA256_SIZE
#define SIGTEL_LMOTS_CHAINS_MAX 67

/* Names a one-time key. */
struct sigtel_lmots {
	/* The RFC's identifier I. */
	struct sigtel_domain id;
	uint8_t w;
};

/* The RFC's p. */
static inline uint8_t sigtel_lmots_chains(uint8_t w)
{
	return w == 8 ? 34 : 67;
}

/* The position of a chain's public end. */
static inline uint8_t sigtel_lmots_end(uint8_t w)
{
	return w == 8 ? 255 : 15;
}

/* LMOTS_SHA256_N32_W8 or LMOTS_SHA256_N32_W4. */
static inline uint8_t sigtel_lmots_type(uint8_t w)
{
	return w == 8 ? 4 : 3;
}

/* Moves a node of a chain from one position to a later one. */
SIGTEL_MUST_CHECK int sigtel_lmots_walk(uint8_t node[SIGTEL_LMOTS_N],
					const struct sigtel_lmots *key, uint8_t chain, uint8_t from,
					uint8_t to);

/* Hashes the ends of all the chains into the RFC's K. */
SIGTEL_MUST_CHECK int sigtel_lmots_public_key(uint8_t out[SIGTEL_LMOTS_N],
					      const struct sigtel_lmots *key, const uint8_t *ends);

/* Finds the position in each chain that signs header || next_key || record. */
SIGTEL_MUST_CHECK int
sigtel_lmots_digits(uint8_t digits[SIGTEL_LMOTS_CHAINS_MAX], const struct sigtel_lmots *key,
		    const uint8_t randomiser[SIGTEL_LMOTS_N], const struct sigtel_domain *header,
		    const uint8_t next_key[SIGTEL_LMOTS_N], const uint8_t *record, size_t size);

#endif /* SIGTEL_SCHEMES_WOTS_LMOTS_H_ */
