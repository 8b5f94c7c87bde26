/* SPDX-License-Identifier: Apache-2.0 */

/* The inner loops over lane_field.h, with a sum in each lane. The formulas are point.c's. */

#ifndef SIGTEL_NATIVE_FOURQ_LANE_SUMS_H_
#define SIGTEL_NATIVE_FOURQ_LANE_SUMS_H_

#include "fourq/lane_field.h"
#include "fourq/lookup.h"
#include "fourq/path.h"

/* Inlined, the loops would outgrow the CPU's cache of decoded instructions. */
#define OUTLINE static __attribute__((noinline)) TARGET

/* Additions by which a public term is fetched ahead of its use. */
#define PREFETCH 3

typedef struct {
	fe re, im;
} fe2;

/* Every coordinate is carried. */
struct points {
	fe2 x, y, z, t;
};

INLINE void fe2_add(fe2 *out, const fe2 *a, const fe2 *b)
{
	out->re = fe_add(a->re, b->re);
	out->im = fe_add(a->im, b->im);
}

INLINE void fe2_sub(fe2 *out, const fe2 *a, const fe2 *b)
{
	out->re = fe_sub(a->re, b->re);
	out->im = fe_sub(a->im, b->im);
}

/*
 * Gauss's three products. Takes up to 3 units in one factor and 2 in the other, which keeps each
 * limb's sum of products below the bias of 2^62.
 */
OUTLINE void fe2_mul(fe2 *restrict out, const fe2 *a, const fe2 *b)
{
	fe shared = fe_mul_add(fe_bias(62), b->re, fe_add(a->re, a->im));

	out->re = fe_carry(fe_mul_add(shared, a->im, fe_sub(fe_sub((fe){0}, b->re), b->im)));
	out->im = fe_carry(fe_mul_add(shared, a->re, fe_sub(b->im, b->re)));
}

/* Takes 0 to 2 units. */
OUTLINE void fe2_square(fe2 *restrict out, const fe2 *a)
{
	out->re = fe_carry(fe_mul_add(fe_bias(62), fe_sub(a->re, a->im), fe_add(a->re, a->im)));
	out->im = fe_carry(fe_mul_add(fe_bias(62), a->re, fe_add(a->im, a->im)));
}

INLINE void complete(struct points *p, const fe2 *e, const fe2 *f, const fe2 *g, const fe2 *h)
{
	fe2_mul(&p->x, e, f);
	fe2_mul(&p->y, g, h);
	fe2_mul(&p->z, f, g);
	fe2_mul(&p->t, e, h);
}

/* In units, |e| <= 2, |f| <= 3, |g| <= 1 and |h| <= 2. */
OUTLINE void double_points(struct points *p)
{
	fe2 xx, yy, zz, e, f, g, h;

	fe2_add(&f, &p->x, &p->y);
	fe2_square(&e, &f);
	fe2_square(&xx, &p->x);
	fe2_square(&yy, &p->y);
	fe2_square(&zz, &p->z);
	fe2_sub(&g, &yy, &xx);
	fe2_add(&h, &yy, &xx);
	fe2_sub(&e, &e, &h);
	fe2_add(&f, &zz, &zz);
	fe2_sub(&f, &f, &g);
	complete(p, &e, &f, &g, &h);
}

/* Part 0 or 1 of an fp2, as the two words that hold it. */
INLINE void gather(vector *low, vector *high, const struct addend *const terms[LANES], int part)
{
	UNROLLED
	for (int lane = 0; lane < LANES; lane++) {
		fp value = ((const fp *)terms[lane])[part];

		(*low)[lane] = (uint64_t)value;
		(*high)[lane] = (uint64_t)(value >> 64);
	}
}

/* One part of each coordinate: 0 is the real one. Negates the lanes whose mask is all ones. */
INLINE void load_part(fe *sum, fe *difference, fe *product, const struct addend *const terms[LANES],
		      int part, vector negative)
{
	vector low[3], high[3];

	UNROLLED
	for (int i = 0; i < 3; i++) {
		gather(&low[i], &high[i], terms, 2 * i + part);
	}

	vector swap_low = (low[0] ^ low[1]) & negative;
	vector swap_high = (high[0] ^ high[1]) & negative;

	*sum = fe_from_words(low[0] ^ swap_low, high[0] ^ swap_high);
	*difference = fe_from_words(low[1] ^ swap_low, high[1] ^ swap_high);
	*product = fe_from_words(low[2] ^ negative, high[2] ^ negative >> 1);
}

/* In units, |e| <= 1, |f| <= 2, |g| <= 3 and |h| <= 2. */
OUTLINE void add_terms(struct points *p, const struct addend *const terms[LANES],
		       const vector *negative)
{
	fe2 sum, difference, product, a, b, c, e, f, g, h;

	load_part(&sum.re, &difference.re, &product.re, terms, 0, *negative);
	load_part(&sum.im, &difference.im, &product.im, terms, 1, *negative);
	fe2_sub(&e, &p->y, &p->x);
	fe2_add(&h, &p->y, &p->x);
	fe2_mul(&a, &e, &difference);
	fe2_mul(&b, &h, &sum);
	fe2_mul(&c, &p->t, &product);
	fe2_sub(&e, &b, &a);
	fe2_add(&h, &b, &a);
	fe2_add(&g, &p->z, &p->z);
	fe2_sub(&f, &g, &c);
	fe2_add(&g, &g, &c);
	complete(p, &e, &f, &g, &h);
}

INLINE void set_identity(struct points *p)
{
	*p = (struct points){0};
	p->y.re.limb[0] += 1;
	p->z.re.limb[0] += 1;
}

INLINE fp2 fe2_lane(const fe2 *a, size_t lane)
{
	return (fp2){fe_lane(&a->re, lane), fe_lane(&a->im, lane)};
}

OUTLINE void scatter(struct point *out, const struct points *p, size_t count)
{
	for (size_t lane = 0; lane < LANES && lane < count; lane++) {
		out[lane] = (struct point){fe2_lane(&p->x, lane), fe2_lane(&p->y, lane),
					   fe2_lane(&p->z, lane), fe2_lane(&p->t, lane)};
	}
}

/* Lanes past the end repeat the last sum. */
INLINE size_t clamp(size_t index, size_t count)
{
	return index < count ? index : count - 1;
}

static TARGET void add_secret(struct point *out, const struct addend *comb,
			      const struct secret_sum *sums, size_t count)
{
	for (size_t first = 0; first < count; first += LANES) {
		struct points p;

		set_identity(&p);
		for (int table = 0; table < SECRET_TABLES; table++) {
			struct addend found[LANES];
			const struct addend *terms[LANES];
			vector negative = {0};

			UNROLLED
			for (int lane = 0; lane < LANES; lane++) {
				const struct secret_sum *sum = &sums[clamp(first + lane, count)];

				look_up(&found[lane], comb + table * COMB_ENTRIES(SECRET_TEETH),
					sum->entry[table]);
				terms[lane] = &found[lane];
				negative[lane] = -(uint64_t)sum->negative[table];
			}
			add_terms(&p, terms, &negative);
		}
		scatter(out + first, &p, count - first);
	}
}

static TARGET void add_public(struct point *out, const struct public_sum *sums, size_t count)
{
	for (size_t first = 0; first < count; first += LANES) {
		struct points p;

		set_identity(&p);
		for (int n = 0; n < PUBLIC_TERMS; n++) {
			size_t later = n + PREFETCH < PUBLIC_TERMS ? first : first + LANES;
			const struct addend *terms[LANES];
			vector negative = {0};

			UNROLLED
			for (int lane = 0; lane < LANES; lane++) {
				const struct public_sum *sum = &sums[clamp(first + lane, count)];

				prefetch(sums[clamp(later + lane, count)]
						 .term[(n + PREFETCH) % PUBLIC_TERMS]);
				terms[lane] = sum->term[n];
				negative[lane] = -(uint64_t)sum->negative[n];
			}
			if (n > 0 && n % COLUMN_TERMS == 0) {
				double_points(&p);
			}
			add_terms(&p, terms, &negative);
		}
		scatter(out + first, &p, count - first);
	}
}

#endif /* SIGTEL_NATIVE_FOURQ_LANE_SUMS_H_ */
