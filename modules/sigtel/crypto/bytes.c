/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/bytes.h"

#include <string.h>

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

bool sigtel_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
	uint8_t difference = 0;

	for (size_t i = 0; i < size; i++) {
		difference |= a[i] ^ b[i];
	}
	return difference == 0;
}
