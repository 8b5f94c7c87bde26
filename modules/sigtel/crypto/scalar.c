/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/scalar.h"

#include "crypto/arch.h"
#include "crypto/bytes.h"
#include "crypto/constants.h"

#define WORDS     8
#define SUM_WORDS 10

#if !defined(SIGTEL_AVR)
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
#endif

#if !defined(SIGTEL_AVR) && !defined(SIGTEL_CORTEX_M)
static const uint32_t minus_order[WORDS] = {SCALAR_MINUS_ORDER};

/*
 * sum += a * b, modulo 2^(32 sum_words). It multiplies 16 bits at a time, because the time of a
 * 64-bit product depends on its operands on the Cortex-M0 and M3. No line overflows, since
 * (2^16 - 1)^2 + 2 (2^16 - 1) < 2^32.
 */
static void multiply_add(uint32_t *sum, size_t sum_words, const uint32_t *a, size_t a_words,
			 uint32_t b)
{
	uint32_t b0 = b & 0xFFFF;
	uint32_t b1 = b >> 16;
	uint32_t carry = 0;

	for (size_t i = 0; i < sum_words; i++) {
		uint32_t word = i < a_words ? a[i] : 0;
		uint32_t low = (word & 0xFFFF) * b0 + (sum[i] & 0xFFFF) + (carry & 0xFFFF);
		uint32_t left = (word >> 16) * b0 + (sum[i] >> 16) + (low >> 16);
		uint32_t right = (word & 0xFFFF) * b1 + (carry >> 16) + (left & 0xFFFF);

		sum[i] = right << 16 | (low & 0xFFFF);
		carry = (word >> 16) * b1 + (left >> 16) + (right >> 16);
	}
}

void sigtel_scalar_finish(uint8_t out[SIGTEL_SCALAR_SIZE], struct sigtel_scalar_sum *sum)
{
	uint32_t *x = sum->words;
	uint32_t scratch[WORDS] = {0};

	/* Barrett's reduction, with the quotient in words 1 to 3. It leaves x < 2 q. */
	multiply_add(scratch, 4, &x[7], 3, SCALAR_RECIPROCAL);
	for (size_t i = 0; i < 3; i++) {
		multiply_add(&x[i], WORDS - i, minus_order, WORDS, scratch[1 + i]);
	}
	/* Subtract q once more, unless a trial goes below zero. */
	sigtel_copy(scratch, x, sizeof(scratch));
	multiply_add(scratch, WORDS, minus_order, WORDS, 1);
	multiply_add(x, WORDS, minus_order, WORDS, ~scratch[WORDS - 1] >> 31);
	for (size_t i = 0; i < SIGTEL_SCALAR_SIZE; i++) {
		out[i] = (uint8_t)(x[i / 4] >> (8 * (i % 4)));
	}
	sigtel_wipe(scratch, sizeof(scratch));
	sigtel_wipe(sum, sizeof(*sum));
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
#endif

void sigtel_scalar_reduce(uint8_t out[SIGTEL_SCALAR_SIZE],
			  const uint8_t in[SIGTEL_SCALAR_INPUT_SIZE])
{
	struct sigtel_scalar_sum sum = {{0}};

	sigtel_scalar_add(&sum, in);
	sigtel_scalar_finish(out, &sum);
}

void sigtel_scalar_prepare(struct sigtel_scalar_key *key, const uint8_t y[SIGTEL_SCALAR_INPUT_SIZE])
{
	/* -y is (1 - 2^256 mod q) + ~y. */
	struct sigtel_scalar_sum sum = {{0x7D9593C8, 0x53F52E94, 0x1CD843DD, 0x455EDE02, 0x9CBC14E0,
					 0xF0539782, 0x4E5E0A72, 0x0029CBC1}};
	uint8_t row[SIGTEL_SCALAR_INPUT_SIZE];

	for (size_t i = 0; i < sizeof(row); i++) {
		row[i] = (uint8_t)~y[i];
	}
	sigtel_scalar_add(&sum, row);
	row[SIGTEL_SCALAR_SIZE] = 0;
	for (size_t j = 0; j < 4; j++) {
		sigtel_scalar_finish(row, &sum);
		for (size_t i = 0; i < WORDS; i++) {
			key->rows[j][i] = sum.words[2 + i] = sigtel_load32(&row[4 * i]);
		}
	}
	sigtel_wipe(row, sizeof(row));
	sigtel_wipe(&sum, sizeof(sum));
}
