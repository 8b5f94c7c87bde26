/* SPDX-License-Identifier: Apache-2.0 */

/* Little-endian integers, and the handling of secret bytes. */

#ifndef SIGTEL_CRYPTO_BYTES_H_
#define SIGTEL_CRYPTO_BYTES_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint16_t sigtel_load16(const uint8_t in[2])
{
	return (uint16_t)(in[0] | (unsigned int)in[1] << 8);
}

static inline uint32_t sigtel_load32(const uint8_t in[4])
{
	return sigtel_load16(in) | (uint32_t)sigtel_load16(in + 2) << 16;
}

static inline void sigtel_store16(uint8_t out[2], uint16_t value)
{
	out[0] = (uint8_t)value;
	out[1] = (uint8_t)(value >> 8);
}

static inline void sigtel_store32(uint8_t out[4], uint32_t value)
{
	sigtel_store16(out, (uint16_t)value);
	sigtel_store16(out + 2, (uint16_t)(value >> 16));
}

/* Zeroes memory in a way that the compiler cannot remove. */
void sigtel_wipe(void *secret, size_t size);

/* As memcpy() and as out ^= in. Small C libraries move a byte at a time; these do better. */
void sigtel_copy(void *out, const void *in, size_t size);
void sigtel_xor(uint8_t *out, const uint8_t *in, size_t size);

/* Compares in a time that depends on the size alone. */
bool sigtel_equal(const uint8_t *a, const uint8_t *b, size_t size);

#endif /* SIGTEL_CRYPTO_BYTES_H_ */
