/* SPDX-License-Identifier: Apache-2.0 */

/*
 * GF(p) for p = 2^127 - 1, and GF(p^2) = GF(p)[i] with i^2 = -1, all in constant time.
 * An element of GF(p) is at most p, so zero has two forms until fp_canonical().
 */

#ifndef SIGTEL_NATIVE_FOURQ_FIELD_H_
#define SIGTEL_NATIVE_FOURQ_FIELD_H_

#include <stdbool.h>
#include <stdint.h>

#ifndef __SIZEOF_INT128__
#error "The verifier needs a 64-bit host, and GCC or Clang."
#endif

typedef unsigned __int128 uint128;
typedef uint128 fp;

typedef struct {
	fp re, im;
} fp2;

#define FP(high, low) ((fp)(high) << 64 | (low))
#define FP_PRIME      FP(0x7fffffffffffffff, 0xffffffffffffffff)

/* Takes at most 2p. */
static inline fp fp_fold(uint128 a)
{
	return (a & FP_PRIME) + (a >> 127);
}

static inline fp fp_canonical(fp a)
{
	return (a + ((a + 1) >> 127)) & FP_PRIME;
}

static inline fp fp_add(fp a, fp b)
{
	return fp_fold(a + b);
}

static inline fp fp_neg(fp a)
{
	return a ^ FP_PRIME;
}

static inline fp fp_sub(fp a, fp b)
{
	return fp_add(a, fp_neg(b));
}

static inline fp fp_mul(fp a, fp b)
{
	uint64_t a0 = (uint64_t)a, a1 = (uint64_t)(a >> 64);
	uint64_t b0 = (uint64_t)b, b1 = (uint64_t)(b >> 64);
	uint128 low = (uint128)a0 * b0;
	/* a1 and b1 have 63 bits, so this sum fits. */
	uint128 middle = (uint128)a0 * b1 + (uint128)a1 * b0 + (uint64_t)(low >> 64);
	uint128 high = (uint128)(2 * a1) * b1 + (middle >> 63);

	return fp_fold((FP((uint64_t)middle, (uint64_t)low) & FP_PRIME) + high);
}

static inline fp fp_square_times(fp a, int times)
{
	for (int i = 0; i < times; i++) {
		a = fp_mul(a, a);
	}
	return a;
}

/* a^(p - 2), where p - 2 = 4 * (2^125 - 1) + 1. */
static inline fp fp_invert(fp a)
{
	fp power = a;

	/* Each round takes the exponent from `ones` one-bits to five times as many. */
	for (int ones = 1; ones < 125; ones *= 5) {
		fp factor = power;

		for (int i = 0; i < 4; i++) {
			power = fp_mul(fp_square_times(power, ones), factor);
		}
	}
	return fp_mul(fp_square_times(power, 2), a);
}

static inline fp2 fp2_add(fp2 a, fp2 b)
{
	return (fp2){fp_add(a.re, b.re), fp_add(a.im, b.im)};
}

static inline fp2 fp2_sub(fp2 a, fp2 b)
{
	return (fp2){fp_sub(a.re, b.re), fp_sub(a.im, b.im)};
}

static inline fp2 fp2_neg(fp2 a)
{
	return (fp2){fp_neg(a.re), fp_neg(a.im)};
}

static inline fp2 fp2_mul(fp2 a, fp2 b)
{
	return (fp2){fp_sub(fp_mul(a.re, b.re), fp_mul(a.im, b.im)),
		     fp_add(fp_mul(a.re, b.im), fp_mul(a.im, b.re))};
}

static inline fp2 fp2_square(fp2 a)
{
	fp cross = fp_mul(a.re, a.im);

	return (fp2){fp_mul(fp_add(a.re, a.im), fp_sub(a.re, a.im)), fp_add(cross, cross)};
}

static inline fp fp2_norm(fp2 a)
{
	return fp_add(fp_mul(a.re, a.re), fp_mul(a.im, a.im));
}

/* 1 / a, given 1 / norm(a). */
static inline fp2 fp2_invert_by_norm(fp2 a, fp inverse_norm)
{
	return (fp2){fp_mul(a.re, inverse_norm), fp_mul(fp_neg(a.im), inverse_norm)};
}

static inline fp2 fp2_canonical(fp2 a)
{
	return (fp2){fp_canonical(a.re), fp_canonical(a.im)};
}

static inline bool fp2_equal(fp2 a, fp2 b)
{
	fp2 difference = fp2_canonical(fp2_sub(a, b));

	return (difference.re | difference.im) == 0;
}

#endif /* SIGTEL_NATIVE_FOURQ_FIELD_H_ */
