/* SPDX-License-Identifier: Apache-2.0 */

#include "schemes/schnorrq/sha512.h"

#include <psa/crypto.h>

/* Mbed TLS fails to start on a board without entropy, but hashes all the same. */
void sigtel_sha512_start(void)
{
	(void)psa_crypto_init();
}

bool sigtel_sha512(uint8_t out[SIGTEL_SHA512_SIZE], const uint8_t *prefix, size_t prefix_size,
		   const uint8_t *data, size_t data_size)
{
	psa_hash_operation_t operation = psa_hash_operation_init();
	size_t size;
	bool done = psa_hash_setup(&operation, PSA_ALG_SHA_512) == PSA_SUCCESS &&
		    psa_hash_update(&operation, prefix, prefix_size) == PSA_SUCCESS &&
		    psa_hash_update(&operation, data, data_size) == PSA_SUCCESS &&
		    psa_hash_finish(&operation, out, SIGTEL_SHA512_SIZE, &size) == PSA_SUCCESS;

	psa_hash_abort(&operation);
	return done;
}
