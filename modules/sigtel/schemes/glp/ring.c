/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Multiplication by the number-theoretic transform, in Montgomery form with R = 2^32.
 *
 * psi = 42205 has order 1024. A layer of the transform has `count` blocks of 2 * half coefficients,
 * and block b's operand is psi^reverse(count + b), where reverse() mirrors nine bits.
 */

#include "schemes/glp/ring.h"

#include <stdbool.h>

#define N SIGTEL_GLP_N
#define P SIGTEL_GLP_P

/* 1 / p modulo R. */
#define P_INVERSE UINT32_C(1091572737)

/* For constants alone: the compiler does these divisions. */
#define TIMES(a, b) ((int32_t)((int64_t)(a) * (b) % P))
#define R           ((int32_t)((INT64_C(1) << 32) % P))

enum powers_of_psi {
	PSI_1 = 42205,
	PSI_2 = TIMES(PSI_1, PSI_1),
	PSI_4 = TIMES(PSI_2, PSI_2),
	PSI_8 = TIMES(PSI_4, PSI_4),
	PSI_16 = TIMES(PSI_8, PSI_8),
	PSI_32 = TIMES(PSI_16, PSI_16),
	PSI_64 = TIMES(PSI_32, PSI_32),
	PSI_128 = TIMES(PSI_64, PSI_64),
	PSI_256 = TIMES(PSI_128, PSI_128),
};

/* Returns a * b / R modulo p, in (-p, p). Needs |a * b| < 2^31 * p. */
#if defined(__ARM_ARCH_6M__) || defined(__ARM_ARCH_7M__) || defined(__ARM_ARCH_8M_BASE__)

/* A 64-bit product takes these CPUs a time that depends on the operands, so use 16-bit halves. */
static inline int32_t high_product(int32_t a, int32_t b)
{
	int32_t a_low = a & 0xFFFF;
	int32_t b_low = b & 0xFFFF;
	int32_t middle = (a >> 16) * b_low + (int32_t)((uint32_t)a_low * (uint32_t)b_low >> 16);

	return (a >> 16) * (b >> 16) + (middle >> 16) +
	       (((middle & 0xFFFF) + a_low * (b >> 16)) >> 16);
}

static inline int32_t times(int32_t a, int32_t b)
{
	return high_product(a, b) -
	       high_product((int32_t)((uint32_t)a * (uint32_t)b * P_INVERSE), P);
}

#else

static inline int32_t times(int32_t a, int32_t b)
{
	int64_t product = (int64_t)a * b;

	return (int32_t)((product + (int64_t)(int32_t)((uint32_t)product * P_INVERSE) * -P) >> 32);
}

#endif

/* Visits the blocks of a layer, in whichever order makes their operands cheapest. */
struct blocks {
	size_t count;
	size_t number;
	int32_t operand;
#ifdef SIGTEL_GLP_ON_THE_FLY
	int32_t ratio;
#endif
};

#ifdef SIGTEL_GLP_ON_THE_FLY

/* In bit-reversed order the operands are the odd powers of psi^half. */
static inline void first_block(struct blocks *block, size_t half)
{
	block->count = N / 2 / half;
	block->number = 0;
	block->operand = TIMES(R, PSI_1);
	for (size_t power = 1; power < half; power *= 2) {
		block->operand = times(block->operand, block->operand);
	}
	block->ratio = times(block->operand, block->operand);
}

static inline bool next_block(struct blocks *block)
{
	size_t bit = block->count / 2;

	for (; (block->number & bit) != 0; bit /= 2) {
		block->number ^= bit;
	}
	block->number |= bit;
	block->operand = times(block->operand, block->ratio);
	return bit != 0;
}

#else

/* Each doubling of the table adds one bit to the position, and a lower one to the exponent. */
#define OPERANDS_2(x)   x, TIMES(x, PSI_256)
#define OPERANDS_4(x)   OPERANDS_2(x), OPERANDS_2(TIMES(x, PSI_128))
#define OPERANDS_8(x)   OPERANDS_4(x), OPERANDS_4(TIMES(x, PSI_64))
#define OPERANDS_16(x)  OPERANDS_8(x), OPERANDS_8(TIMES(x, PSI_32))
#define OPERANDS_32(x)  OPERANDS_16(x), OPERANDS_16(TIMES(x, PSI_16))
#define OPERANDS_64(x)  OPERANDS_32(x), OPERANDS_32(TIMES(x, PSI_8))
#define OPERANDS_128(x) OPERANDS_64(x), OPERANDS_64(TIMES(x, PSI_4))
#define OPERANDS_256(x) OPERANDS_128(x), OPERANDS_128(TIMES(x, PSI_2))

static const int32_t operands[N] = {OPERANDS_256(R), OPERANDS_256(TIMES(R, PSI_1))};

static inline void first_block(struct blocks *block, size_t half)
{
	block->count = N / 2 / half;
	block->number = 0;
	block->operand = operands[block->count];
}

static inline bool next_block(struct blocks *block)
{
	if (++block->number == block->count) {
		return false;
	}
	block->operand = operands[block->count + block->number];
	return true;
}

#endif

/* Each of the nine layers adds less than p to a coefficient's size. */
static void transform(int32_t poly[N])
{
	for (size_t half = N / 2; half > 0; half /= 2) {
		struct blocks block;

		first_block(&block, half);
		do {
			int32_t *low = poly + 2 * half * block.number;

			for (int32_t *end = low + half; low < end; low++) {
				int32_t product = times(low[half], block.operand);

				low[half] = *low - product;
				*low += product;
			}
		} while (next_block(&block));
	}
}

/*
 * Returns N times the inverse, in (-p, p). The inverse of a block's operand is minus the operand of
 * the block that mirrors it.
 *
 * Sums double in each layer. times() gives at most p / 2 + |a * b| / R, so the inputs are below
 * 0.52 p, and eight layers stay within 134 p < 2^31. The ninth would not, so it reduces first.
 */
static void transform_back(int32_t poly[N])
{
	for (size_t half = 1; half < N / 2; half *= 2) {
		struct blocks block;

		first_block(&block, half);
		do {
			int32_t *low = poly + N - 2 * half * (block.number + 1);

			for (int32_t *end = low + half; low < end; low++) {
				int32_t difference = low[half] - *low;

				*low += low[half];
				low[half] = times(difference, block.operand);
			}
		} while (next_block(&block));
	}
	for (int32_t *low = poly; low < poly + N / 2; low++) {
		int32_t high = times(low[N / 2], R);

		low[N / 2] = times(high - *low, TIMES(R, PSI_256));
		*low = times(*low + high, R);
	}
}

void sigtel_glp_prepare(int32_t factor[N])
{
	transform(factor);
	/* Leaves a factor of R / N, for the product and transform_back() to cancel. */
	for (size_t i = 0; i < N; i++) {
		factor[i] = times(factor[i], TIMES(TIMES(R, R), P - (P - 1) / N));
	}
}

void sigtel_glp_multiply(int32_t poly[N], const int32_t factor[N])
{
	transform(poly);
	for (size_t i = 0; i < N; i++) {
		poly[i] = times(poly[i], factor[i]);
	}
	transform_back(poly);
}

const uint8_t *sigtel_glp_pack(int32_t poly[N])
{
	uint8_t *out = (uint8_t *)poly;

	for (size_t i = 0; i < N; i++, out += 3) {
		int32_t value = poly[i];

		value += (value >> 31) & 2 * P;
		value -= P;
		value += (value >> 31) & P;
		out[0] = (uint8_t)value;
		out[1] = (uint8_t)(value >> 8);
		out[2] = (uint8_t)(value >> 16);
	}
	return (const uint8_t *)poly;
}
