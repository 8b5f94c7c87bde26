/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/bytes.h"

#include <string.h>

#include "crypto/arch.h"

#if !defined(SIGTEL_AVR) && !defined(SIGTEL_CORTEX_M)
void sigtel_wipe(void *secret, size_t size)
{
#if defined(__GNUC__)
	memset(secret, 0, size);
	__asm__ volatile("" : : "r"(secret) : "memory");
#else
	for (volatile uint8_t *byte = secret; size > 0; size--) {
		*byte++ = 0;
	}
#endif
}

void sigtel_copy(void *out, const void *in, size_t size)
{
	memcpy(out, in, size);
}

void sigtel_xor(uint8_t *out, const uint8_t *in, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		out[i] ^= in[i];
	}
}
#endif

bool sigtel_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
	uint8_t difference = 0;

	for (size_t i = 0; i < size; i++) {
		difference |= a[i] ^ b[i];
	}
	return difference == 0;
}
