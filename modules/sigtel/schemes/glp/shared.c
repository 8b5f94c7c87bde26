/* SPDX-License-Identifier: Apache-2.0 */

#include "schemes/glp/shared.h"

#include "crypto/blake2s.h"
#include "crypto/chacha.h"

void sigtel_glp_expand(int32_t a[SIGTEL_GLP_N], const struct sigtel_key *key)
{
	const uint8_t no_secret[SIGTEL_SECRET_SIZE] = {0};
	uint8_t block[SIGTEL_PRF_SIZE];
	struct sigtel_domain domain;
	size_t count = 0;

	sigtel_domain_init(&domain, key, SIGTEL_GLP_PUBLIC, 0);
	for (uint16_t position = 0; count < SIGTEL_GLP_N; position++) {
		sigtel_store16(domain.position, position);
		sigtel_prf(block, no_secret, &domain);
		for (size_t i = 0; i < sizeof(block) && count < SIGTEL_GLP_N; i += 4) {
			int32_t value = (int32_t)(sigtel_load32(block + i) & 0x7FFFFF);

			if (value < SIGTEL_GLP_P) {
				a[count++] = value;
			}
		}
	}
	sigtel_glp_prepare(a);
}

void sigtel_glp_hash(uint8_t out[SIGTEL_GLP_HASH_SIZE], const struct sigtel_key *key,
		     uint8_t purpose, uint32_t index, const uint8_t *prefix, const uint8_t *data,
		     size_t size)
{
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, key, purpose, index);
	sigtel_hash(out, &domain, prefix, prefix != NULL ? SIGTEL_GLP_HASH_SIZE : 0, data, size);
}
