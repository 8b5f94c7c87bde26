/* SPDX-License-Identifier: Apache-2.0 */

#include "fourq/comb.h"

/* Walks the entries in Gray-code order, so that each is one addition from the one before. */
static void build_table(struct addend *out, struct point entry, const struct point *steps,
			unsigned int entries)
{
	unsigned int batch = entries < BATCH ? entries : BATCH;
	struct point points[BATCH];
	struct affine affine[BATCH];

	for (unsigned int first = 0; first < entries; first += batch) {
		for (unsigned int i = first; i < first + batch; i++) {
			if (i > 0) {
				int tooth = __builtin_ctz(i);
				bool rises = (i ^ i >> 1) >> tooth & 1;
				struct point step = rises ? steps[tooth] : point_neg(&steps[tooth]);

				fourq_add(&entry, &step);
			}
			points[i - first] = entry;
		}
		fourq_normalize(affine, points, batch);
		for (unsigned int i = first; i < first + batch; i++) {
			fourq_to_addend(&out[i ^ i >> 1], &affine[i - first]);
		}
	}
}

void fourq_build_comb(struct addend *out, const struct affine *a, int tables, int teeth,
		      int columns)
{
	struct point row = point_from_affine(a);

	for (int table = 0; table < tables; table++) {
		/* Turning a tooth from -1 to 1 adds twice its row. */
		struct point steps[BASE_TEETH];
		struct point lowest = POINT_IDENTITY;

		for (int tooth = 0; tooth < teeth; tooth++) {
			struct point term = tooth == teeth - 1 ? row : point_neg(&row);

			fourq_add(&lowest, &term);
			fourq_double(&row);
			steps[tooth] = row;
			for (int i = 1; i < columns; i++) {
				fourq_double(&row);
			}
		}
		build_table(out + table * COMB_ENTRIES(teeth), lowest, steps, COMB_ENTRIES(teeth));
	}
}
