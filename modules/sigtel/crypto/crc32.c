/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/crc32.h"

/*
 * A byte at a time with no table. Dividing the low byte x by the polynomial gives the quotient
 * q = x ^ (x << 6), and the step is q times the polynomial: the XOR of (q << 24) >> n over its
 * exponents n = 0, 1, 2, 4, 5, 7, 8, 10, 11, 12, 16, 22, 23 and 26.
 */
#ifdef __AVR__

/* An 8-bit CPU shifts a word bit by bit, so each byte of the product is formed by itself. */
static inline uint32_t step(uint8_t x)
{
	const uint8_t q = x ^ (uint8_t)(x << 6);
	const uint8_t left1 = (uint8_t)(q + q);
	const uint8_t left2 = (uint8_t)(left1 + left1);
	const uint8_t left4 = (uint8_t)(q << 4);
	const uint8_t left56 = (uint8_t)((uint8_t)(left1 ^ left2) << 4);
	const uint8_t right2 = q >> 2;
	const uint8_t right4 = q >> 4;
	const uint8_t right6 = right4 >> 2;
	const uint8_t sum = q ^ right2 ^ right4;
	const uint8_t both = q ^ (uint8_t)(right6 >> 1);
	const union {
		uint8_t bytes[4];
		uint32_t word;
	} product = {{
		left1 ^ left2 ^ right2,
		left4 ^ left56 ^ right6 ^ both,
		left1 ^ (uint8_t)(left2 + left2) ^ left4 ^ (uint8_t)(left56 + left56) ^ sum ^
			(uint8_t)(right2 >> 1),
		both ^ right2 ^ right4 ^ (uint8_t)((uint8_t)(q ^ right4) >> 1),
	}};

	return product.word;
}

#else

static inline uint32_t step(uint8_t x)
{
	const uint32_t one = (uint32_t)x << 24 ^ (uint32_t)x << 30;
	const uint32_t two = one ^ one >> 1;
	const uint32_t three = two ^ one >> 2;

	return three ^ two >> 4 ^ two >> 7 ^ three >> 10 ^ one >> 16 ^ two >> 22 ^ one >> 26;
}

#endif

uint32_t sigtel_crc32(uint32_t crc, const uint8_t *data, size_t size)
{
	crc = ~crc;
	while (size-- > 0) {
		crc = crc >> 8 ^ step((uint8_t)crc ^ *data++);
	}
	return ~crc;
}
