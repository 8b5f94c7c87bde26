/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Replaces FourQlib's recoding of a fixed-base scalar. With 32-bit digits, that one tests only the
 * low half of a 64-bit word for a carry, and so gives the wrong point for a scalar with a run of
 * 32 ones. The signature is then invalid, and reveals that its nonce has such a run.
 */

#include "sigtel_fourqlib.h"

static unsigned int bit(const uint8_t *scalar, unsigned int position)
{
	return scalar[position / 8] >> position % 8 & 1U;
}

/* Takes an odd scalar, and wipes it. The first row of digits holds each column's sign: -1 or 0. */
void mLSB_set_recode(uint64_t *scalar, unsigned int *digits)
{
	const uint8_t *bytes = (const uint8_t *)scalar;
	const unsigned int columns = D_FIXEDBASE;
	unsigned int carry = 0;

	for (unsigned int i = 0; i < columns - 1; i++) {
		digits[i] = bit(bytes, i + 1) - 1;
	}
	digits[columns - 1] = 0;
	for (unsigned int row = columns; row < L_FIXEDBASE; row += columns) {
		for (unsigned int i = 0; i < columns; i++) {
			unsigned int sum = bit(bytes, row + i) + carry;

			digits[row + i] = sum & 1;
			carry = (sum >> 1) + (digits[row + i] & digits[i]);
		}
	}
	clear_words(scalar, NWORDS_ORDER);
}
