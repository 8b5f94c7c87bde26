/* SPDX-License-Identifier: Apache-2.0 */

#include "glp/api.h"

#include <string.h>

#include "crypto/bytes.h"
#include "schemes/glp/shared.h"

#define N SIGTEL_GLP_N

/* Step 4 of the paper's algorithm 1: t = a * s1 + s2. */
int sigtel_glp_public_key(uint8_t out[1536], const uint8_t *device_key)
{
	struct sigtel_glp glp;
	int result = sigtel_scheme_glp.open(&glp, (const struct sigtel_key *)device_key);

	if (result == 0) {
		for (size_t i = 0; i < N; i++) {
			glp.product[i] = glp.secrets[0][i] - 1;
		}
		sigtel_glp_multiply(glp.product, glp.a);
		for (size_t i = 0; i < N; i++) {
			glp.product[i] += glp.secrets[1][i] - 1;
		}
		memcpy(out, sigtel_glp_pack(glp.product), SIGTEL_GLP_PACKED_SIZE);
	}
	sigtel_wipe(&glp, sizeof(glp));
	return result;
}

/* Step 14. Returns false if a coefficient is out of range. */
static bool decode(int32_t z[2 * N], const uint8_t *in)
{
	uint32_t bits = 0;
	unsigned int count = 0;

	for (size_t i = 0; i < 2 * N; i++) {
		for (; count < 15; count += 8) {
			bits |= (uint32_t)*in++ << count;
		}
		if ((bits & 0x7FFF) - SIGTEL_GLP_TERMS >= SIGTEL_GLP_SPAN) {
			return false;
		}
		z[i] = (int32_t)(bits & 0x7FFF) - SIGTEL_GLP_BIAS;
		bits >>= 15;
		count -= 15;
	}
	return true;
}

/* Sums stay within 34 p, and end in (-p, p). */
static void subtract_product(int32_t w[N], const uint8_t *t, const uint8_t *challenge)
{
	int32_t extended[3 * N];

	for (size_t i = 0; i < N; i++, t += 3) {
		extended[i] = sigtel_load16(t) | (int32_t)t[2] << 16;
		extended[N + i] = -extended[i];
		extended[2 * N + i] = extended[i];
	}
	for (uint8_t n = 0; n < SIGTEL_GLP_TERMS; n++) {
		const int32_t *slice = extended + sigtel_glp_slice(challenge, n);

		for (size_t i = 0; i < N; i++) {
			w[i] -= slice[i];
		}
	}
	for (size_t i = 0; i < N; i++) {
		w[i] %= SIGTEL_GLP_P;
	}
}

enum sigtel_glp_verdict sigtel_glp_verify(const uint8_t *device_key, const uint8_t t[1536],
					  uint32_t index, const uint8_t *record, size_t size,
					  const uint8_t signature[1952])
{
	const struct sigtel_key *key = (const struct sigtel_key *)device_key;
	uint8_t commitment[SIGTEL_GLP_HASH_SIZE];
	uint8_t hash[SIGTEL_GLP_HASH_SIZE];
	int32_t a[N];
	int32_t z[2 * N];

	if (!decode(z, signature + SIGTEL_GLP_HASH_SIZE)) {
		return SIGTEL_GLP_OUT_OF_RANGE;
	}
	/* Step 15, with a * z1 + z2 - t * c. The paper adds t * c, which no signature satisfies. */
	sigtel_glp_expand(a, key);
	sigtel_glp_multiply(z, a);
	for (size_t i = 0; i < N; i++) {
		z[i] += z[N + i];
	}
	subtract_product(z, t, signature);
	sigtel_glp_hash(commitment, key, SIGTEL_GLP_COMMITMENT, index, NULL, sigtel_glp_pack(z),
			SIGTEL_GLP_PACKED_SIZE);
	sigtel_glp_hash(hash, key, SIGTEL_GLP_MESSAGE, index, NULL, record, size);
	sigtel_glp_hash(hash, key, SIGTEL_GLP_CHALLENGE, index, commitment, hash, sizeof(hash));
	return sigtel_equal(hash, signature, sizeof(hash)) ? SIGTEL_GLP_VALID : SIGTEL_GLP_MISMATCH;
}
