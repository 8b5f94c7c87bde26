/* SPDX-License-Identifier: Apache-2.0 */

/* What a signer and a verifier both compute. None of it reads a key's secrets. */

#ifndef SIGTEL_SCHEMES_GLP_SHARED_H_
#define SIGTEL_SCHEMES_GLP_SHARED_H_

#include "schemes/glp/ring.h"

/* The challenge has this many terms, so no coefficient of s * c is larger. */
#define SIGTEL_GLP_TERMS 32

/* A coefficient of y or z is held raised by this, in 15 bits. */
#define SIGTEL_GLP_BIAS ((1 << 14) - 1)

/* A raised coefficient of z, less SIGTEL_GLP_TERMS, must be below this. */
#define SIGTEL_GLP_SPAN ((1 << 15) - 2 * SIGTEL_GLP_TERMS)

enum sigtel_glp_purpose {
	SIGTEL_GLP_PUBLIC = 1,
	SIGTEL_GLP_SECRET = 2,
	SIGTEL_GLP_ATTEMPT = 3,
	SIGTEL_GLP_MASK = 4,
	SIGTEL_GLP_COMMITMENT = 5,
	SIGTEL_GLP_MESSAGE = 6,
	SIGTEL_GLP_CHALLENGE = 7,
};

/* Derives the key's polynomial a, ready for sigtel_glp_multiply(). */
void sigtel_glp_expand(int32_t a[SIGTEL_GLP_N], const struct sigtel_key *key);

/* Hashes prefix || data for a purpose. The prefix is another hash, or NULL. */
void sigtel_glp_hash(uint8_t out[SIGTEL_GLP_HASH_SIZE], const struct sigtel_key *key,
		     uint8_t purpose, uint32_t index, const uint8_t *prefix, const uint8_t *data,
		     size_t size);

/* Where term n of the challenge times s starts, in s, -s and s laid end to end. */
static inline uint16_t sigtel_glp_slice(const uint8_t challenge[SIGTEL_GLP_TERMS], uint8_t n)
{
	unsigned int power = 16U * n + (challenge[n] & 15U);
	unsigned int negative = challenge[n] >> 4 & 1U;

	return (uint16_t)((2 - negative) * SIGTEL_GLP_N - power);
}

#endif /* SIGTEL_SCHEMES_GLP_SHARED_H_ */
