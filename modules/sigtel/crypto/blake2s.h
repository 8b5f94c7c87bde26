/* SPDX-License-Identifier: Apache-2.0 */

/* Unkeyed BLAKE2s-256 (RFC 7693), with the domain as salt (bytes 0-7) and personalisation. */

#ifndef SIGTEL_CRYPTO_BLAKE2S_H_
#define SIGTEL_CRYPTO_BLAKE2S_H_

#include "crypto/domain.h"

#define SIGTEL_HASH_SIZE 32

/*
 * Hashes prefix || data, under 4 GB in all. Either may be empty, and the output may overlap them.
 * Wipes its state, so the input can be a secret.
 */
void sigtel_hash(uint8_t out[SIGTEL_HASH_SIZE], const struct sigtel_domain *domain,
		 const uint8_t *prefix, size_t prefix_size, const uint8_t *data, size_t data_size);

#endif /* SIGTEL_CRYPTO_BLAKE2S_H_ */
