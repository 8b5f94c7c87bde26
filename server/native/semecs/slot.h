/* SPDX-License-Identifier: Apache-2.0 */

/* What key generation and verification share. */

#ifndef SIGTEL_NATIVE_SEMECS_SLOT_H_
#define SIGTEL_NATIVE_SEMECS_SLOT_H_

#include "crypto/blake2s.h"
#include "fourq/point.h"

enum purpose {
	PURPOSE_PRIVATE_KEY = 1,
	PURPOSE_NONCE,
	PURPOSE_CHALLENGE,
	PURPOSE_COMMITMENT,
	PURPOSE_MASK,
};

struct slot {
	uint8_t beta[SIGTEL_HASH_SIZE];
	uint8_t gamma[SIGTEL_HASH_SIZE];
};

/* beta = H(commitment; R) and gamma = z xor H(mask; R), at the domain's key and index. */
static inline void make_slot(struct slot *slot, struct sigtel_domain domain,
			     const uint8_t commitment[ENCODED_SIZE],
			     const uint8_t z[SIGTEL_HASH_SIZE])
{
	domain.purpose = PURPOSE_COMMITMENT;
	sigtel_hash(slot->beta, &domain, commitment, ENCODED_SIZE, NULL, 0);
	domain.purpose = PURPOSE_MASK;
	sigtel_hash(slot->gamma, &domain, commitment, ENCODED_SIZE, NULL, 0);
	for (size_t i = 0; i < SIGTEL_HASH_SIZE; i++) {
		slot->gamma[i] ^= z[i];
	}
}

#endif /* SIGTEL_NATIVE_SEMECS_SLOT_H_ */
