/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_NATIVE_FOURQ_LOOKUP_H_
#define SIGTEL_NATIVE_FOURQ_LOOKUP_H_

#include "fourq/comb.h"

/* Copies one entry of a secret comb's table, by reading them all. Built for its caller's CPU. */
static inline __attribute__((always_inline)) void look_up(struct addend *out,
							  const struct addend *table, uint8_t entry)
{
	typedef int32_t third __attribute__((vector_size(sizeof(fp2)), aligned(4), may_alias));
	const third *row = (const third *)table;
	third sum = {0}, difference = {0}, product = {0};
	third distance = (third){0} + entry;

	for (int i = 0; i < COMB_ENTRIES(SECRET_TEETH); i++, row += 3) {
		/* All ones if the distance is zero, and otherwise none. */
		third mask = (~distance & (distance - 1)) >> 31;

		sum |= row[0] & mask;
		difference |= row[1] & mask;
		product |= row[2] & mask;
		distance -= 1;
	}
	*(third *)&out->sum = sum;
	*(third *)&out->difference = difference;
	*(third *)&out->product = product;
}

#endif /* SIGTEL_NATIVE_FOURQ_LOOKUP_H_ */
