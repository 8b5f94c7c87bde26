/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/crc32.h"

/*
 * A byte at a time with no table. Dividing the low byte x by the polynomial gives the quotient
 * q = x ^ (x << 6), and the step is q times the polynomial: the XOR of (q << 24) >> n over its
 * exponents n = 0, 1, 2, 4, 5, 7, 8, 10, 11, 12, 16, 22, 23 and 26.
 */
uint32_t sigtel_crc32(uint32_t crc, const uint8_t *data, size_t size)
{
	crc = ~crc;
	while (size-- > 0) {
		const uint32_t x = (crc ^ *data++) << 24;
		const uint32_t one = x ^ x << 6;
		const uint32_t two = one ^ one >> 1;
		const uint32_t three = two ^ one >> 2;

		crc = crc >> 8 ^ three ^ two >> 4 ^ two >> 7 ^ three >> 10 ^ one >> 16 ^ two >> 22 ^
		      one >> 26;
	}
	return ~crc;
}
