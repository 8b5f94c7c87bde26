/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Arithmetic modulo q, the 246-bit order of FourQ's group, in constant time. Integers are
 * little-endian. Inputs are any 32 bytes, results are below q, and they may overlap.
 */

#ifndef SIGTEL_CRYPTO_SCALAR_H_
#define SIGTEL_CRYPTO_SCALAR_H_

#include <sigtel/scalar.h>

#define SIGTEL_SCALAR_INPUT_SIZE 32

/* An integer below 2^312, which is room for 2^32 inputs and more. Starts as {0}. */
struct sigtel_scalar_sum {
	uint32_t words[10];
};

void sigtel_scalar_add(struct sigtel_scalar_sum *sum, const uint8_t in[SIGTEL_SCALAR_INPUT_SIZE]);

/* Writes the sum mod q, and wipes the sum. */
void sigtel_scalar_finish(uint8_t out[SIGTEL_SCALAR_SIZE], struct sigtel_scalar_sum *sum);

void sigtel_scalar_reduce(uint8_t out[SIGTEL_SCALAR_SIZE],
			  const uint8_t in[SIGTEL_SCALAR_INPUT_SIZE]);

/* Done once for a key. It takes about as long as one or two sigtel_scalar_mulsub(). */
void sigtel_scalar_prepare(struct sigtel_scalar_key *key,
			   const uint8_t y[SIGTEL_SCALAR_INPUT_SIZE]);

/* s = r - e * y mod q. */
void sigtel_scalar_mulsub(uint8_t s[SIGTEL_SCALAR_SIZE], const uint8_t r[SIGTEL_SCALAR_INPUT_SIZE],
			  const uint8_t e[SIGTEL_SCALAR_INPUT_SIZE],
			  const struct sigtel_scalar_key *key);

#endif /* SIGTEL_CRYPTO_SCALAR_H_ */
