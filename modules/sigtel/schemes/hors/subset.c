/* SPDX-License-Identifier: Apache-2.0 */

#include "schemes/hors/subset.h"

#include "crypto/blake2s.h"
#include "crypto/chacha.h"

void sigtel_hors_prepare(struct sigtel_hors *hors, const struct sigtel_key *key)
{
	struct sigtel_domain domain;

	hors->key = key;
	sigtel_domain_init(&domain, key, SIGTEL_HORS_PURPOSE_PAD, 0);
	for (uint8_t pad = 0; pad < SIGTEL_HORS_PADS; pad++) {
		domain.position[0] = pad;
		sigtel_hash(hors->pads[pad], &domain, NULL, 0, NULL, 0);
	}
}

/* Sorts the first k 10-bit fields of hash into ranks. Fails at the first that repeats. */
static bool split(uint16_t ranks[SIGTEL_HORS_K], const uint8_t hash[SIGTEL_DIGEST_SIZE])
{
	uint8_t shift = 0;

	for (uint8_t count = 0; count < SIGTEL_HORS_K; count++) {
		uint16_t rank = (sigtel_load16(hash) >> shift) & (SIGTEL_HORS_T - 1);
		uint16_t *slot = ranks + count;

		for (; slot != ranks && slot[-1] >= rank; slot--) {
			if (slot[-1] == rank) {
				return false;
			}
			slot[0] = slot[-1];
		}
		*slot = rank;
		shift = (shift + 2) & 7;
		hash += shift == 0 ? 2 : 1;
	}
	return true;
}

/* Algorithm 1, signing, steps 1 to 7. */
uint8_t sigtel_hors_select(uint16_t ranks[SIGTEL_HORS_K], const struct sigtel_hors *hors,
			   uint32_t index, const uint8_t digest[SIGTEL_DIGEST_SIZE])
{
	uint8_t hash[SIGTEL_DIGEST_SIZE];
	struct sigtel_domain domain;
	uint8_t pad = 0;
	uint16_t counter = 0;

	memcpy(hash, digest, sizeof(hash));
	/* A try fails about one time in four, so the counter outgrows a byte once in 2^510. */
	while (!split(ranks, hash)) {
		if (pad < SIGTEL_HORS_PADS) {
			for (size_t i = 0; i < sizeof(hash); i++) {
				hash[i] ^= hors->pads[pad][i];
			}
			pad++;
		} else {
			sigtel_domain_init(&domain, hors->key, SIGTEL_HORS_PURPOSE_COUNTER, index);
			sigtel_store16(domain.position, ++counter);
			sigtel_hash(hash, &domain, NULL, 0, digest, SIGTEL_DIGEST_SIZE);
		}
	}
	return (uint8_t)counter;
}

void sigtel_hors_reveal(uint8_t *secrets, const struct sigtel_key *key, uint32_t base,
			const uint16_t places[SIGTEL_HORS_K])
{
	uint8_t pair[SIGTEL_PRF_SIZE];
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, key, SIGTEL_HORS_PURPOSE_SECRET, 0);
	for (uint8_t i = 0; i < SIGTEL_HORS_K; i++) {
		uint16_t column = places[i] % SIGTEL_HORS_T;

		sigtel_store32(domain.index, base + places[i] / SIGTEL_HORS_T);
		sigtel_store16(domain.position, column / 2);
		sigtel_prf(pair, key->seed, &domain);
		memcpy(secrets, pair + column % 2 * (size_t)SIGTEL_SECRET_SIZE, SIGTEL_SECRET_SIZE);
		secrets += SIGTEL_SECRET_SIZE;
	}
	sigtel_wipe(pair, sizeof(pair));
}
