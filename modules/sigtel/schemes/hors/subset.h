/* SPDX-License-Identifier: Apache-2.0 */

/* From a digest to k secrets: what HORS, MUM-HORS and their verifiers share. */

#ifndef SIGTEL_SCHEMES_HORS_SUBSET_H_
#define SIGTEL_SCHEMES_HORS_SUBSET_H_

#include <sigtel/schemes/hors.h>

#define SIGTEL_HORS_PURPOSE_SECRET  1
#define SIGTEL_HORS_PURPOSE_PUBLIC  2
#define SIGTEL_HORS_PURPOSE_DIGEST  3
#define SIGTEL_HORS_PURPOSE_PAD     4
#define SIGTEL_HORS_PURPOSE_COUNTER 5

/* Derives the pads, from the key's scheme and id alone. */
void sigtel_hors_prepare(struct sigtel_hors *hors, const struct sigtel_key *key);

/* Finds k distinct ranks below t, in rising order. Returns the counter, 0 if none was needed. */
uint8_t sigtel_hors_select(uint16_t ranks[SIGTEL_HORS_K], const struct sigtel_hors *hors,
			   uint32_t index, const uint8_t digest[SIGTEL_DIGEST_SIZE]);

/* Writes k secrets. Place p is column p % t of row base + p / t, modulo 2^32. */
void sigtel_hors_reveal(uint8_t *secrets, const struct sigtel_key *key, uint32_t base,
			const uint16_t places[SIGTEL_HORS_K]);

#endif /* SIGTEL_SCHEMES_HORS_SUBSET_H_ */
