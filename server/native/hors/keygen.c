/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/blake2s.h"
#include "crypto/chacha.h"
#include "hors/api.h"
#include "hors/images.h"
#include "schemes/hors/subset.h"

void sigtel_hors_make_rows(uint8_t *rows, const uint8_t *device_key, uint32_t first, uint32_t count,
			   bool portable)
{
	const struct sigtel_key *key = (const struct sigtel_key *)device_key;
	uint8_t secrets[SIGTEL_HORS_T * SIGTEL_SECRET_SIZE];
	uint16_t columns[SIGTEL_HORS_T];
	struct sigtel_domain domain;

	for (size_t column = 0; column < SIGTEL_HORS_T; column++) {
		columns[column] = (uint16_t)column;
	}
	for (uint32_t row = first; row != first + count; row++) {
		sigtel_domain_init(&domain, key, SIGTEL_HORS_PURPOSE_SECRET, row);
		for (size_t pair = 0; pair < SIGTEL_HORS_T / 2; pair++) {
			sigtel_store16(domain.position, (uint16_t)pair);
			sigtel_prf(secrets + SIGTEL_PRF_SIZE * pair, key->seed, &domain);
		}
		sigtel_hors_images(rows, secrets, key, row, columns, SIGTEL_HORS_T, portable);
		rows += SIGTEL_HORS_T * SIGTEL_HASH_SIZE;
	}
	sigtel_wipe(secrets, sizeof(secrets));
}
