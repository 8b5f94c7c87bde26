/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/scalar.h"

#include <string.h>

#include "crypto/bytes.h"

#define WORDS     8
#define SUM_WORDS 10

static const uint32_t order[WORDS] = {
	0xC7768CE7, 0x2FB2540E, 0xFE0F7999, 0xDFBD004D,
	0x9CBC14E5, 0xF0539782, 0x4E5E0A72, 0x0029CBC1,
};

/* 2^256 - q */
static const uint32_t minus_order[WORDS] = {
	0x38897319, 0xD04DABF1, 0x01F08666, 0x2042FFB2,
	0x6343EB1A, 0x0FAC687D, 0xB1A1F58D, 0xFFD6343E,
};

/* floor(2^320 / q) */
static const uint32_t reciprocal[3] = {0x00000000, 0x00000000, 0x00000620};

/* sum += a * b, modulo 2^(32 sum_words). */
static void multiply_add(uint32_t *sum, size_t sum_words, const uint32_t *a, size_t a_words,
			 uint32_t b)
{
	uint64_t carry = 0;

	for (size_t i = 0; i < sum_words; i++) {
		carry += sum[i];
		if (i < a_words) {
			carry += (uint64_t)a[i] * b;
		}
		sum[i] = (uint32_t)carry;
		carry >>= 32;
	}
}

void sigtel_scalar_add(struct sigtel_scalar_sum *sum, const uint8_t in[SIGTEL_SCALAR_INPUT_SIZE])
{
	uint64_t carry = 0;

	for (size_t i = 0; i < SUM_WORDS; i++) {
		carry += sum->words[i];
		if (i < WORDS) {
			carry += sigtel_load32(&in[4 * i]);
		}
		sum->words[i] = (uint32_t)carry;
		carry >>= 32;
	}
}

/* Barrett's reduction. The estimate is within 2^-7 of sum / q, so it is right or one too low. */
void sigtel_scalar_finish(uint8_t out[SIGTEL_SCALAR_SIZE], struct sigtel_scalar_sum *sum)
{
	uint32_t *x = sum->words;
	uint32_t estimate[6] = {0};

	for (size_t i = 0; i < 3; i++) {
		multiply_add(&estimate[i], 4, reciprocal, 3, x[7 + i]);
	}
	for (size_t i = 0; i < 3; i++) {
		multiply_add(&x[i], WORDS - i, minus_order, WORDS, estimate[3 + i]);
	}
	/* Now x < 2q. Subtract q, and add it back if that went below zero. */
	multiply_add(x, WORDS, minus_order, WORDS, 1);
	multiply_add(x, WORDS, order, WORDS, x[WORDS - 1] >> 31);
	for (size_t i = 0; i < SIGTEL_SCALAR_SIZE; i++) {
		out[i] = (uint8_t)(x[i / 4] >> (8 * (i % 4)));
	}
	sigtel_wipe(estimate, sizeof(estimate));
	sigtel_wipe(sum, sizeof(*sum));
}

void sigtel_scalar_reduce(uint8_t out[SIGTEL_SCALAR_SIZE],
			  const uint8_t in[SIGTEL_SCALAR_INPUT_SIZE])
{
	struct sigtel_scalar_sum sum = {{0}};

	sigtel_scalar_add(&sum, in);
	sigtel_scalar_finish(out, &sum);
}

void sigtel_scalar_prepare(struct sigtel_scalar_key *key, const uint8_t y[SIGTEL_SCALAR_INPUT_SIZE])
{
	struct sigtel_scalar_sum sum = {{0}};
	uint8_t row[SIGTEL_SCALAR_INPUT_SIZE] = {0};
	uint64_t carry = 1;

	/* q - (y mod q), as q + ~(y mod q) + 1. */
	sigtel_scalar_reduce(row, y);
	for (size_t i = 0; i < WORDS; i++) {
		carry += order[i];
		carry += (uint32_t)~sigtel_load32(&row[4 * i]);
		sum.words[i] = (uint32_t)carry;
		carry >>= 32;
	}
	for (size_t j = 0; j < 4; j++) {
		sigtel_scalar_finish(row, &sum);
		for (size_t i = 0; i < WORDS; i++) {
			key->rows[j][i] = sum.words[2 + i] = sigtel_load32(&row[4 * i]);
		}
	}
	sigtel_wipe(row, sizeof(row));
	sigtel_wipe(&sum, sizeof(sum));
}

/* The sum stays below 2^256 + 4 * 2^64 * q, which is below 2^312. */
void sigtel_scalar_mulsub(uint8_t s[SIGTEL_SCALAR_SIZE], const uint8_t r[SIGTEL_SCALAR_INPUT_SIZE],
			  const uint8_t e[SIGTEL_SCALAR_INPUT_SIZE],
			  const struct sigtel_scalar_key *key)
{
	struct sigtel_scalar_sum sum = {{0}};

	sigtel_scalar_add(&sum, r);
	for (size_t i = 0; i < WORDS; i++) {
		multiply_add(&sum.words[i % 2], SUM_WORDS - i % 2, key->rows[i / 2], WORDS,
			     sigtel_load32(&e[4 * i]));
	}
	sigtel_scalar_finish(s, &sum);
}
