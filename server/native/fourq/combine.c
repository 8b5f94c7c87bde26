/* SPDX-License-Identifier: Apache-2.0 */

/* Sums of multiples of points that have no table, by Straus's method. Not constant-time. */

#include <stdlib.h>

#include "fourq/api.h"
#include "fourq/point.h"
#include "fourq/scalar.h"

#define WIDTH  5
#define DIGITS (8 * SCALAR_SIZE + WIDTH)
/* The terms that share one run of doublings. */
#define TERMS  16

struct multiple {
	/* Non-adjacent form: each digit is zero, or odd and of magnitude below 2^(WIDTH - 1). */
	int8_t digits[DIGITS];
	/* 1, 3, 5, ... times the point. */
	struct point odd[1 << (WIDTH - 2)];
};

static void prepare(struct multiple *out, const uint8_t scalar[SCALAR_SIZE], const struct affine *a)
{
	struct scalar k = scalar_load(scalar);
	struct point twice = point_from_affine(a);
	int carry = 0;

	*out = (struct multiple){.odd = {twice}};
	fourq_double(&twice);
	for (int i = 1; i < 1 << (WIDTH - 2); i++) {
		out->odd[i] = out->odd[i - 1];
		fourq_add(&out->odd[i], &twice);
	}

	for (int i = 0; i < DIGITS;) {
		int window = carry;

		if (i < 8 * SCALAR_SIZE) {
			window += (int)(scalar_bits(&k, i) % (1 << WIDTH));
		}
		if (window % 2 == 0) {
			i++;
			continue;
		}
		carry = window >> (WIDTH - 1);
		out->digits[i] = (int8_t)(window - (carry << WIDTH));
		i += WIDTH;
	}
}

static void evaluate(struct point *out, const struct multiple *terms, size_t count)
{
	bool started = false;

	*out = POINT_IDENTITY;
	for (int i = DIGITS - 1; i >= 0; i--) {
		if (started) {
			fourq_double(out);
		}
		for (const struct multiple *term = terms; term < terms + count; term++) {
			if (term->digits[i] != 0) {
				struct point odd = term->odd[abs(term->digits[i]) / 2];

				odd = term->digits[i] < 0 ? point_neg(&odd) : odd;
				fourq_add(out, &odd);
				started = true;
			}
		}
	}
}

void fourq_multiply(struct point *out, const uint8_t k[32], const struct affine *a)
{
	struct multiple term;

	prepare(&term, k, a);
	evaluate(out, &term, 1);
}

static void store_point(uint8_t out[DECODED_SIZE], const struct point *p)
{
	struct affine a;

	fourq_normalize(&a, p, 1);
	fourq_store(out, &a);
}

void sigtel_fourq_combine(uint8_t out[64], const uint8_t *scalars, const uint8_t *points,
			  size_t count)
{
	struct point total = POINT_IDENTITY;
	struct multiple terms[TERMS];

	for (size_t i = 0; i < count; i++) {
		size_t held = i % TERMS + 1;
		struct affine a;

		fourq_load(&a, points + i * DECODED_SIZE);
		prepare(&terms[held - 1], scalars + i * SCALAR_SIZE, &a);
		if (held == TERMS || i + 1 == count) {
			struct point part;

			evaluate(&part, terms, held);
			fourq_add(&total, &part);
		}
	}
	store_point(out, &total);
}

void sigtel_fourq_sum(uint8_t out[64], const uint8_t *points, size_t count)
{
	struct point total = POINT_IDENTITY;

	for (size_t i = 0; i < count; i++) {
		struct affine a;
		struct addend addend;

		fourq_load(&a, points + i * DECODED_SIZE);
		fourq_to_addend(&addend, &a);
		fourq_add_addend(&total, &addend);
	}
	store_point(out, &total);
}
