/* SPDX-License-Identifier: Apache-2.0 */

/* MUM-HORS for the server. It moves the same bitmap as the device. */

#ifndef SIGTEL_NATIVE_MUM_HORS_API_H_
#define SIGTEL_NATIVE_MUM_HORS_API_H_

#include <stddef.h>
#include <stdint.h>

extern const struct sigtel_scheme sigtel_scheme_mum_hors;

/* A public key, and those of its rows that the caller has read. */
struct sigtel_mum_hors_view {
	uint8_t key_id[8];
	uint16_t row_count;
	uint8_t threshold;
	uint8_t pads[3][32];
	/* Row n is at n % 64, if it is there at all. */
	const uint8_t *rows[64];
	uint16_t row_numbers[64];
};

/* A verifier's state. docs/schemes/mum-hors.md has its layout. */
struct sigtel_mum_hors_state {
	uint8_t version;
	uint8_t bitmap[709];
	uint8_t head[32];
};

/* Derives the view's pads from its key id. */
void sigtel_mum_hors_prepare(struct sigtel_mum_hors_view *view);

/* Writes the bitmap that holds this row and nothing else. */
void sigtel_mum_hors_start(uint8_t bitmap[709], uint16_t row);

/* Writes the 25 ranks that a chain hash selects, and returns the counter. */
uint8_t sigtel_mum_hors_ranks(uint16_t ranks[25], const uint8_t key_id[8], uint32_t index,
			      const uint8_t digest[32]);

/*
 * Checks that a counter and 25 secrets sign the message after the state `before`. If they do,
 * writes the next state.
 *
 * Returns an enum sigtel_hors_verdict, or the number of a row that the view lacks.
 */
int32_t sigtel_mum_hors_verify(struct sigtel_mum_hors_state *after, const uint8_t *before,
			       const struct sigtel_mum_hors_view *view, uint32_t index,
			       const uint8_t *message, size_t size, const uint8_t *signature);

#endif /* SIGTEL_NATIVE_MUM_HORS_API_H_ */
