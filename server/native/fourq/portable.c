/* SPDX-License-Identifier: Apache-2.0 */

/* The inner loops in plain C, one point at a time. */

#include <string.h>

#include "fourq/path.h"

#define ADDEND_WORDS (sizeof(struct addend) / sizeof(uint64_t))

/* Copies the addend if `chosen` is 1, and does the same work if it is 0. */
static inline void choose(uint64_t out[ADDEND_WORDS], const struct addend *addend, uint64_t chosen)
{
	uint64_t words[ADDEND_WORDS];
	uint64_t mask = -chosen;

	/* Hides that the mask has two values, which a compiler could turn into a branch. */
	__asm__("" : "+r"(mask));
	memcpy(words, addend, sizeof(words));
	for (size_t i = 0; i < ADDEND_WORDS; i++) {
		out[i] ^= (out[i] ^ words[i]) & mask;
	}
}

static struct addend look_up(const struct addend *table, uint64_t entry, uint64_t negative)
{
	uint64_t words[ADDEND_WORDS] = {0};
	struct addend found;

	for (uint64_t i = 0; i < COMB_ENTRIES(SECRET_TEETH); i++) {
		choose(words, &table[i], ((i ^ entry) - 1) >> 63);
	}
	memcpy(&found, words, sizeof(found));
	found = addend_neg(&found);
	choose(words, &found, negative);
	memcpy(&found, words, sizeof(found));
	return found;
}

static void add_secret(struct point *out, const struct addend *comb, const struct secret_sum *sums,
		       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		out[i] = POINT_IDENTITY;
		for (int table = 0; table < SECRET_TABLES; table++) {
			struct addend term = look_up(comb + table * COMB_ENTRIES(SECRET_TEETH),
						     sums[i].entry[table], sums[i].negative[table]);

			fourq_add_addend(&out[i], &term);
		}
	}
}

static void add_public(struct point *out, const struct public_sum *sums, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		out[i] = POINT_IDENTITY;
		for (int n = 0; n < PUBLIC_TERMS; n++) {
			const struct addend *entry = sums[i].term[n];
			struct addend term = sums[i].negative[n] ? addend_neg(entry) : *entry;

			if (n > 0 && n % COLUMN_TERMS == 0) {
				fourq_double(&out[i]);
			}
			fourq_add_addend(&out[i], &term);
		}
	}
}

const struct path fourq_portable = {.add_secret = add_secret, .add_public = add_public};
