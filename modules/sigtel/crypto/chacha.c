/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/chacha.h"

#include "crypto/arch.h"
#include "crypto/constants.h"

#if !defined(SIGTEL_AVR) && !defined(SIGTEL_CORTEX_M)

static inline uint32_t rotate_left(uint32_t word, unsigned int bits)
{
	return word << bits | word >> (32 - bits);
}

static inline void quarter_round(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d)
{
	*a += *b;
	*d = rotate_left(*d ^ *a, 16);
	*c += *d;
	*b = rotate_left(*b ^ *c, 12);
	*a += *b;
	*d = rotate_left(*d ^ *a, 8);
	*c += *d;
	*b = rotate_left(*b ^ *c, 7);
}

/* Adds the input block to x. */
static void add_input(uint32_t x[16], const uint8_t *key, const struct sigtel_domain *domain)
{
	static const uint32_t constants[4] = {CHACHA_CONSTANTS};

	for (size_t i = 0; i < 4; i++) {
		x[i] += constants[i];
		x[12 + i] += sigtel_load32((const uint8_t *)domain + 4 * i);
	}
	for (size_t i = 0; i < 8; i++) {
		x[4 + i] += sigtel_load32(&key[4 * i]);
	}
}

void sigtel_prf(uint8_t out[SIGTEL_PRF_SIZE], const uint8_t key[SIGTEL_SECRET_SIZE],
		const struct sigtel_domain *domain)
{
	uint32_t x[16] = {0};

	add_input(x, key, domain);
	for (size_t round = 0; round < CHACHA_DOUBLE_ROUNDS; round++) {
		quarter_round(&x[0], &x[4], &x[8], &x[12]);
		quarter_round(&x[1], &x[5], &x[9], &x[13]);
		quarter_round(&x[2], &x[6], &x[10], &x[14]);
		quarter_round(&x[3], &x[7], &x[11], &x[15]);
		quarter_round(&x[0], &x[5], &x[10], &x[15]);
		quarter_round(&x[1], &x[6], &x[11], &x[12]);
		quarter_round(&x[2], &x[7], &x[8], &x[13]);
		quarter_round(&x[3], &x[4], &x[9], &x[14]);
	}
	add_input(x, key, domain);
	for (size_t i = 0; i < 16; i++) {
		sigtel_store32(&out[4 * i], x[i]);
	}
	sigtel_wipe(x, sizeof(x));
}

#endif
