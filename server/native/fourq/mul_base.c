/* SPDX-License-Identifier: Apache-2.0 */

/* Secret multiples of the generator. */

#include "fourq/api.h"
#include "fourq/path.h"
#include "fourq/scalar.h"

static void recode(struct secret_sum *sum, const uint8_t scalar[SCALAR_SIZE])
{
	struct scalar bits = scalar_signed_bits(scalar, SECRET_TABLES * SECRET_TEETH);

	for (int table = 0; table < SECRET_TABLES; table++) {
		sum->entry[table] =
			(uint8_t)comb_entry((uint32_t)scalar_bits(&bits, table * SECRET_TEETH),
					    SECRET_TEETH, &sum->negative[table]);
	}
}

/* Not inlined, so that its frame lies in the stack that wipe_stack() covers. */
static __attribute__((noinline)) void multiply(uint8_t *encoded, const uint8_t *scalars,
					       size_t count)
{
	struct secret_sum sums[BATCH];
	struct point points[BATCH];

	for (size_t i = 0; i < count; i++) {
		recode(&sums[i], scalars + i * SCALAR_SIZE);
	}
	fourq_path()->add_secret(points, fourq_secret_comb(), sums, count);
	fourq_encode_points(encoded, points, count);
}

/* Clears what multiply() and its callees left, with the registers that they spilled. */
static __attribute__((noinline)) void wipe_stack(void)
{
	uint8_t stack[40 * 1024];

	sigtel_wipe(stack, sizeof(stack));
}

void sigtel_fourq_mul_base(uint8_t *encoded, const uint8_t *scalars, size_t count)
{
	for (size_t i = 0; i < count; i += BATCH) {
		multiply(encoded + i * ENCODED_SIZE, scalars + i * SCALAR_SIZE,
			 count - i < BATCH ? count - i : BATCH);
	}
	wipe_stack();
}
