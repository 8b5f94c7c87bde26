/* SPDX-License-Identifier: Apache-2.0 */

/* Constants that the C and the assembly share. Long integers are 32-bit words, lowest first. */

#ifndef SIGTEL_CRYPTO_CONSTANTS_H_
#define SIGTEL_CRYPTO_CONSTANTS_H_

#define BLAKE2S_IV_LOW  0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A
#define BLAKE2S_IV_HIGH 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19

/* Word 0 of the parameter block: a 32-byte digest, no key, fanout 1, depth 1. */
#define BLAKE2S_PARAMETERS 0x01010020

/* The order of the message words in each round. */
/* clang-format off */
#define BLAKE2S_SIGMA(round) \
	round(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) \
	round(14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3) \
	round(11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4) \
	round(7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8) \
	round(9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13) \
	round(2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9) \
	round(12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11) \
	round(13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10) \
	round(6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5) \
	round(10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0)
/* clang-format on */

/* "expand 32-byte k" */
#define CHACHA_CONSTANTS     0x61707865, 0x3320646E, 0x79622D32, 0x6B206574
#define CHACHA_DOUBLE_ROUNDS 6

/* 2^256 - q */
#define SCALAR_MINUS_ORDER                                                                         \
	0x38897319, 0xD04DABF1, 0x01F08666, 0x2042FFB2, 0x6343EB1A, 0x0FAC687D, 0xB1A1F58D,        \
		0xFFD6343E

/*
 * 392 q is below 2^254 by a 129-bit number, so for x < 2^312 the estimate
 * floor(floor(x / 2^240) * SCALAR_RECIPROCAL / 2^16) is floor(x / q) or one less.
 */
#define SCALAR_RECIPROCAL 1568

#endif /* SIGTEL_CRYPTO_CONSTANTS_H_ */
