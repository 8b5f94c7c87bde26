/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The paper's algorithm 2, for the signer and the verifier. Nothing here is secret.
 *
 * A place names one secret of the last 64 rows loaded: place p is column p % t of row base + p / t.
 */

#ifndef SIGTEL_SCHEMES_MUM_HORS_BITMAP_H_
#define SIGTEL_SCHEMES_MUM_HORS_BITMAP_H_

#include <sigtel/schemes/mum_hors.h>

#include "crypto/bytes.h"

#define SIGTEL_BITMAP_SPAN 64

/* The row of place 0, modulo 2^32. */
static inline uint32_t sigtel_bitmap_base(const struct sigtel_mum_hors_bitmap *bitmap)
{
	return (uint32_t)sigtel_load16(bitmap->frontier) - SIGTEL_BITMAP_SPAN;
}

/* Whether a whole window of secrets is left. */
static inline bool sigtel_bitmap_usable(const struct sigtel_mum_hors_bitmap *bitmap)
{
	return sigtel_load16(bitmap->unused) >= SIGTEL_HORS_T;
}

/* Whether the counts, which bound every loop over the bitmap, are true. */
bool sigtel_bitmap_consistent(const struct sigtel_mum_hors_bitmap *bitmap);

/* Forgets every row, and loads this one. */
void sigtel_bitmap_start(struct sigtel_mum_hors_bitmap *bitmap, uint16_t row);

/* Turns rising ranks among the unused secrets into places. The bitmap must be usable. */
void sigtel_bitmap_locate(uint16_t ranks[SIGTEL_HORS_K],
			  const struct sigtel_mum_hors_bitmap *bitmap);

/* Marks located places as used, and loads one of the key's rows if the window needs it. */
void sigtel_bitmap_spend(struct sigtel_mum_hors_bitmap *bitmap,
			 const uint16_t places[SIGTEL_HORS_K], uint16_t rows, uint8_t threshold);

#endif /* SIGTEL_SCHEMES_MUM_HORS_BITMAP_H_ */
