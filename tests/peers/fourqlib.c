/* SPDX-License-Identifier: Apache-2.0 */

/* FourQlib on packed arrays, so that a timing holds none of the caller's overhead. */

#include <fourq/FourQ_internal.h>

#define EXPORT __attribute__((visibility("default")))

typedef digit_t scalar[NWORDS_ORDER];

EXPORT bool peer_decode(point_t out, const unsigned char *encoded)
{
	return decode(encoded, out) == ECCRYPTO_SUCCESS;
}

EXPORT void peer_encode(unsigned char *encoded, point_t *points, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		encode(points[i], encoded + 32 * i);
	}
}

EXPORT void peer_mul_base(point_t *out, scalar *k, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		ecc_mul_fixed(k[i], out[i]);
	}
}

EXPORT bool peer_mul_double(point_t *out, scalar *s, scalar *e, point_t *keys, size_t count)
{
	bool valid = true;

	for (size_t i = 0; i < count; i++) {
		valid &= ecc_mul_double(s[i], keys[i], e[i], out[i]);
	}
	return valid;
}
