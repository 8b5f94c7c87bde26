/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/blake2s.h"
#include "hors/api.h"
#include "hors/images.h"
#include "schemes/hors/subset.h"

enum sigtel_hors_verdict sigtel_hors_verify(const uint8_t key_id[8], const uint8_t *row,
					    uint32_t index, const uint8_t *message, size_t size,
					    const uint8_t *signature)
{
	struct sigtel_key key = {.scheme = sigtel_scheme_hors.id};
	struct sigtel_hors hors;
	struct sigtel_domain domain;
	uint8_t digest[SIGTEL_DIGEST_SIZE];
	uint16_t columns[SIGTEL_HORS_K];
	uint8_t images[SIGTEL_HORS_K][SIGTEL_HASH_SIZE];

	memcpy(key.id, key_id, sizeof(key.id));
	sigtel_hors_prepare(&hors, &key);
	sigtel_domain_init(&domain, &key, SIGTEL_HORS_PURPOSE_DIGEST, index);
	sigtel_hash(digest, &domain, NULL, 0, message, size);
	if (sigtel_hors_select(columns, &hors, index, digest) != signature[0]) {
		return SIGTEL_HORS_WRONG_COUNTER;
	}
	sigtel_hors_images((uint8_t *)images, signature + 1, &key, index, columns, SIGTEL_HORS_K,
			   false);
	for (size_t i = 0; i < SIGTEL_HORS_K; i++) {
		if (memcmp(images[i], row + SIGTEL_HASH_SIZE * columns[i], SIGTEL_HASH_SIZE) != 0) {
			return SIGTEL_HORS_WRONG_SECRET;
		}
	}
	return SIGTEL_HORS_VALID;
}
