/* SPDX-License-Identifier: Apache-2.0 */

/* The inner loops in plain C, one point at a time. */

#include "fourq/lookup.h"
#include "fourq/path.h"

static inline void swap_if(fp2 *a, fp2 *b, fp mask)
{
	fp2 change = {(a->re ^ b->re) & mask, (a->im ^ b->im) & mask};

	*a = (fp2){a->re ^ change.re, a->im ^ change.im};
	*b = (fp2){b->re ^ change.re, b->im ^ change.im};
}

static void add_term(struct point *p, struct addend term, uint8_t negative)
{
	uint64_t mask = -(uint64_t)negative;
	fp2 negated = fp2_neg(term.product);

	/* Hides that the mask has only two values, which a compiler could turn into a branch. */
	__asm__("" : "+r"(mask));
	swap_if(&term.sum, &term.difference, FP(mask, mask));
	swap_if(&term.product, &negated, FP(mask, mask));
	fourq_add_addend(p, &term);
}

static void add_secret(struct point *out, const struct addend *comb, const struct secret_sum *sums,
		       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		out[i] = POINT_IDENTITY;
		for (int table = 0; table < SECRET_TABLES; table++) {
			struct addend term;

			look_up(&term, comb + table * COMB_ENTRIES(SECRET_TEETH),
				sums[i].entry[table]);
			add_term(&out[i], term, sums[i].negative[table]);
		}
	}
}

static void add_public(struct point *out, const struct public_sum *sums, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		out[i] = POINT_IDENTITY;
		for (int n = 0; n < PUBLIC_TERMS; n++) {
			prefetch(sums[i].term[(n + 2) % PUBLIC_TERMS]);
			if (n > 0 && n % COLUMN_TERMS == 0) {
				fourq_double(&out[i]);
			}
			add_term(&out[i], *sums[i].term[n], sums[i].negative[n]);
		}
	}
}

static bool supported(void)
{
	return true;
}

const struct path fourq_portable = {"portable", supported, add_secret, add_public};
