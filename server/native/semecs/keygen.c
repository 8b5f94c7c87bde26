/* SPDX-License-Identifier: Apache-2.0 */

/* SEMECS.Kg of algorithm 3. */

#include "crypto/chacha.h"
#include "fourq/scalar.h"
#include "semecs/api.h"
#include "semecs/slot.h"

static void derive(uint8_t block[SIGTEL_PRF_SIZE], struct sigtel_domain *domain,
		   const uint8_t *key_bytes, enum purpose purpose, uint32_t index)
{
	const struct sigtel_key *key = (const struct sigtel_key *)key_bytes;

	sigtel_domain_init(domain, key, purpose, index);
	sigtel_prf(block, key->seed, domain);
}

void sigtel_semecs_public_point(uint8_t encoded[32], const uint8_t *key)
{
	uint8_t block[SIGTEL_PRF_SIZE];
	struct sigtel_domain domain;

	derive(block, &domain, key, PURPOSE_PRIVATE_KEY, 0);
	sigtel_fourq_mul_base(encoded, block, 1);
	sigtel_wipe(block, sizeof(block));
}

void sigtel_semecs_slots(uint8_t *slots, const uint8_t *key, uint32_t first, uint32_t count)
{
	struct {
		uint8_t block[BATCH][SIGTEL_PRF_SIZE];
		uint8_t r[BATCH][SCALAR_SIZE];
		/* With its slot, R gives z away. */
		uint8_t commitment[BATCH][ENCODED_SIZE];
	} secret;
	struct sigtel_domain domains[BATCH];

	for (uint32_t done = 0; done < count; done += BATCH) {
		uint32_t size = count - done < BATCH ? count - done : BATCH;

		for (uint32_t i = 0; i < size; i++) {
			derive(secret.block[i], &domains[i], key, PURPOSE_NONCE, first + done + i);
			memcpy(secret.r[i], secret.block[i], SCALAR_SIZE);
		}
		sigtel_fourq_mul_base((uint8_t *)secret.commitment, (uint8_t *)secret.r, size);
		for (uint32_t i = 0; i < size; i++) {
			make_slot((struct slot *)slots + done + i, domains[i], secret.commitment[i],
				  secret.block[i] + SCALAR_SIZE);
		}
	}
	sigtel_wipe(&secret, sizeof(secret));
}
