/* SPDX-License-Identifier: Apache-2.0 */

#include "fourq/point.h"

const struct affine fourq_generator = {
	{FP(0x1a3472237c2fb305, 0x286592ad7b3833aa), FP(0x1e1f553f2878aa9c, 0x96869fb360ac77f6)},
	{FP(0x0e3fee9ba120785a, 0xb924a2462bcbb287), FP(0x6e1c4af8630e0242, 0x49a7c344844c8b5c)},
};

/* p = (e / g, h / f). */
static void complete(struct point *p, fp2 e, fp2 f, fp2 g, fp2 h)
{
	*p = (struct point){fp2_mul(e, f), fp2_mul(g, h), fp2_mul(f, g), fp2_mul(e, h)};
}

void fourq_double(struct point *p)
{
	fp2 xx = fp2_square(p->x);
	fp2 yy = fp2_square(p->y);
	fp2 zz = fp2_square(p->z);
	fp2 g = fp2_sub(yy, xx);
	fp2 h = fp2_add(yy, xx);
	fp2 e = fp2_sub(fp2_square(fp2_add(p->x, p->y)), h);

	complete(p, e, fp2_sub(fp2_add(zz, zz), g), g, h);
}

/* Adds a point whose coordinates share a denominator; zz is the product of both denominators. */
static void add_scaled(struct point *p, const struct addend *q, fp2 zz)
{
	fp2 a = fp2_mul(fp2_sub(p->y, p->x), q->difference);
	fp2 b = fp2_mul(fp2_add(p->y, p->x), q->sum);
	fp2 c = fp2_mul(p->t, q->product);
	fp2 d = fp2_add(zz, zz);

	complete(p, fp2_sub(b, a), fp2_sub(d, c), fp2_add(d, c), fp2_add(b, a));
}

static struct addend addend_of(fp2 x, fp2 y, fp2 t)
{
	return (struct addend){fp2_add(y, x), fp2_sub(y, x), fp2_mul(fp2_add(t, t), CURVE_D)};
}

void fourq_add(struct point *p, const struct point *q)
{
	struct addend scaled = addend_of(q->x, q->y, q->t);

	add_scaled(p, &scaled, fp2_mul(p->z, q->z));
}

void fourq_add_addend(struct point *p, const struct addend *q)
{
	add_scaled(p, q, p->z);
}

void fourq_to_addend(struct addend *out, const struct affine *a)
{
	*out = addend_of(a->x, a->y, fp2_mul(a->x, a->y));
}

/* Montgomery's trick, on the norms: they lie in GF(p), where a product costs a quarter. */
void fourq_normalize(struct affine *out, const struct point *points, size_t count)
{
	struct {
		fp norm, earlier;
	} chain[BATCH];
	fp product = 1;

	for (size_t i = 0; i < count; i++) {
		chain[i].norm = fp2_norm(points[i].z);
		chain[i].earlier = product;
		product = fp_mul(product, chain[i].norm);
	}

	fp inverse = fp_invert(product);

	for (size_t i = count; i-- > 0;) {
		fp2 scale = fp2_invert_by_norm(points[i].z, fp_mul(inverse, chain[i].earlier));

		inverse = fp_mul(inverse, chain[i].norm);
		out[i].x = fp2_canonical(fp2_mul(points[i].x, scale));
		out[i].y = fp2_canonical(fp2_mul(points[i].y, scale));
	}
}
