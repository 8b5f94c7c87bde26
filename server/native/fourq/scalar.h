/* SPDX-License-Identifier: Apache-2.0 */

/* Scalars modulo the subgroup's order q, in constant time. */

#ifndef SIGTEL_NATIVE_FOURQ_SCALAR_H_
#define SIGTEL_NATIVE_FOURQ_SCALAR_H_

#include "crypto/bytes.h"
#include "fourq/field.h"

#define SCALAR_SIZE 32

struct scalar {
	uint64_t word[4];
};

static const struct scalar scalar_order = {
	{0x2fb2540ec7768ce7, 0xdfbd004dfe0f7999, 0xf05397829cbc14e5, 0x0029cbc14e5e0a72}};

static inline uint64_t load64(const uint8_t in[8])
{
	return sigtel_load32(in) | (uint64_t)sigtel_load32(in + 4) << 32;
}

static inline void store64(uint8_t out[8], uint64_t value)
{
	sigtel_store32(out, (uint32_t)value);
	sigtel_store32(out + 4, (uint32_t)(value >> 32));
}

static inline struct scalar scalar_load(const uint8_t in[SCALAR_SIZE])
{
	return (struct scalar){{load64(in), load64(in + 8), load64(in + 16), load64(in + 24)}};
}

static inline void scalar_store(uint8_t out[SCALAR_SIZE], const struct scalar *k)
{
	for (int i = 0; i < 4; i++) {
		store64(out + 8 * i, k->word[i]);
	}
}

/* k - times * q, in two's complement. */
static inline struct scalar scalar_less_orders(struct scalar k, uint64_t times)
{
	uint64_t owed = 0;

	for (int i = 0; i < 4; i++) {
		uint128 difference = k.word[i] - ((uint128)times * scalar_order.word[i] + owed);

		k.word[i] = (uint64_t)difference;
		owed = -(uint64_t)(difference >> 64);
	}
	return k;
}

/* 1 if k < q, otherwise 0. Takes k < 2^255. */
static inline uint64_t scalar_is_reduced(struct scalar k)
{
	return scalar_less_orders(k, 1).word[3] >> 63;
}

static inline struct scalar scalar_reduce(struct scalar k)
{
	const uint64_t reciprocal = (uint64_t)(((uint128)1 << 116) / (scalar_order.word[3] + 1));

	/* The estimate of k / q is exact or one too small. */
	k = scalar_less_orders(k, (uint64_t)((uint128)k.word[3] * reciprocal >> 116));
	return scalar_less_orders(k, scalar_is_reduced(k) ^ 1);
}

/*
 * Rewrites k with digits of 1 and -1: k = sum of (2 * bit[i] - 1) * 2^i for i < length, modulo q.
 * No digit is zero, so tables are half the size and no addition is skipped. 246 <= length < 256.
 */
static inline struct scalar scalar_signed_bits(const uint8_t in[SCALAR_SIZE], int length)
{
	struct scalar k = scalar_reduce(scalar_load(in));

	/* Odd and of magnitude at most q. The bits are those of (k - 1) / 2 + 2^(length - 1). */
	k = scalar_less_orders(k, ~k.word[0] & 1);
	k.word[3] += (uint64_t)1 << (length - 192);
	for (int i = 0; i < 3; i++) {
		k.word[i] = k.word[i] >> 1 | k.word[i + 1] << 63;
	}
	k.word[3] >>= 1;
	return k;
}

/* The bits from `first` upwards; those past the end are zero. */
static inline uint64_t scalar_bits(const struct scalar *k, int first)
{
	int word = first / 64;

	return (uint64_t)(FP(word < 3 ? k->word[word + 1] : 0, k->word[word]) >> first % 64);
}

#endif /* SIGTEL_NATIVE_FOURQ_SCALAR_H_ */
