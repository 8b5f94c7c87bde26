/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A point is encoded as y, real part first, with the sign of x in the top bit. The sign is bit 126
 * of the real part of x, or of the imaginary part if the real one is zero.
 */

#include <string.h>

#include "fourq/api.h"
#include "fourq/point.h"
#include "fourq/scalar.h"

static fp load_fp(const uint8_t in[16])
{
	return FP(load64(in + 8), load64(in)) & FP_PRIME;
}

static fp2 load_fp2(const uint8_t in[32])
{
	return (fp2){load_fp(in), load_fp(in + 16)};
}

static void store_fp2(uint8_t out[32], fp2 a)
{
	store64(out, (uint64_t)a.re);
	store64(out + 8, (uint64_t)(a.re >> 64));
	store64(out + 16, (uint64_t)a.im);
	store64(out + 24, (uint64_t)(a.im >> 64));
}

void fourq_load(struct affine *out, const uint8_t decoded[DECODED_SIZE])
{
	*out = (struct affine){load_fp2(decoded), load_fp2(decoded + 32)};
}

void fourq_store(uint8_t decoded[DECODED_SIZE], const struct affine *a)
{
	store_fp2(decoded, a->x);
	store_fp2(decoded + 32, a->y);
}

/* Takes a canonical x. */
static uint8_t sign_of(fp2 x)
{
	fp real_is_zero = (x.re - 1) >> 127;

	return (uint8_t)(x.re >> 126 | (x.im >> 126 & real_is_zero));
}

static void encode(uint8_t encoded[ENCODED_SIZE], const struct affine *a)
{
	store_fp2(encoded, a->y);
	encoded[ENCODED_SIZE - 1] |= (uint8_t)(sign_of(a->x) << 7);
}

void fourq_encode_points(uint8_t *encoded, const struct point *points, size_t count)
{
	struct affine affine[BATCH];

	fourq_normalize(affine, points, count);
	for (size_t i = 0; i < count; i++) {
		encode(encoded + i * ENCODED_SIZE, &affine[i]);
	}
}

void sigtel_fourq_encode(uint8_t encoded[32], const uint8_t decoded[64])
{
	struct affine a;

	fourq_load(&a, decoded);
	encode(encoded, &a);
}

/* A root of a or of -a, whichever is a square: (p + 1) / 4 = 2^125. */
static fp fp_root(fp a)
{
	return fp_square_times(a, 125);
}

/* A root of a, if it has one. The squares of its two parts are (|a| + re) / 2 and (|a| - re) / 2.
 */
static fp2 fp2_root(fp2 a)
{
	const fp half = (fp)1 << 126;
	fp square =
		fp_canonical(a.im) == 0 ? a.re : fp_mul(fp_add(a.re, fp_root(fp2_norm(a))), half);
	fp part = fp_root(square);
	fp other = fp_mul(a.im, fp_invert(fp_add(part, part)));
	bool is_real_part = fp_canonical(fp_mul(part, part)) == fp_canonical(square);

	return is_real_part ? (fp2){part, other} : (fp2){other, part};
}

static bool in_subgroup(const struct affine *a)
{
	uint8_t order[SCALAR_SIZE];
	struct point p;

	scalar_store(order, &scalar_order);
	fourq_multiply(&p, order, a);
	return fp2_equal(p.y, p.z);
}

enum sigtel_fourq_status sigtel_fourq_decode(uint8_t decoded[64], const uint8_t encoded[32])
{
	struct affine a = {.y = fp2_canonical(load_fp2(encoded))};
	fp2 yy = fp2_square(a.y);
	/* Never zero, because d is not a square. */
	fp2 divisor = fp2_add(fp2_mul(CURVE_D, yy), FP2_ONE);
	fp2 xx = fp2_mul(fp2_sub(yy, FP2_ONE),
			 fp2_invert_by_norm(divisor, fp_invert(fp2_norm(divisor))));
	uint8_t again[ENCODED_SIZE];

	a.x = fp2_canonical(fp2_root(xx));
	if (sign_of(a.x) != encoded[ENCODED_SIZE - 1] >> 7) {
		a.x = fp2_canonical(fp2_neg(a.x));
	}
	if (!fp2_equal(fp2_square(a.x), xx)) {
		return SIGTEL_FOURQ_OFF_CURVE;
	}
	encode(again, &a);
	if (memcmp(again, encoded, ENCODED_SIZE) != 0) {
		return SIGTEL_FOURQ_NOT_CANONICAL;
	}
	if (!in_subgroup(&a)) {
		return SIGTEL_FOURQ_OUTSIDE_SUBGROUP;
	}
	fourq_store(decoded, &a);
	return SIGTEL_FOURQ_VALID;
}
