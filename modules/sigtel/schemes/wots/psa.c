/* SPDX-License-Identifier: Apache-2.0 */

/* SHA-256 from the application's PSA provider, which may be a hardware accelerator. */

#include "schemes/wots/sha256.h"

#ifdef SIGTEL_WOTS_PSA

#include <string.h>

#include <psa/crypto.h>

#include "crypto/bytes.h"

static int result_of(psa_status_t status)
{
	return status == PSA_SUCCESS ? 0 : SIGTEL_EIO;
}

int sigtel_sha256_init(void)
{
	return result_of(psa_crypto_init());
}

int sigtel_sha256(uint8_t out[SIGTEL_SHA256_SIZE], const uint8_t *head, size_t head_size,
		  const uint8_t *data, size_t data_size)
{
	psa_hash_operation_t hash = PSA_HASH_OPERATION_INIT;
	psa_status_t status = psa_hash_setup(&hash, PSA_ALG_SHA_256);
	size_t size;

	if (status == PSA_SUCCESS) {
		status = psa_hash_update(&hash, head, head_size);
	}
	if (status == PSA_SUCCESS) {
		status = psa_hash_update(&hash, data, data_size);
	}
	if (status == PSA_SUCCESS) {
		status = psa_hash_finish(&hash, out, SIGTEL_SHA256_SIZE, &size);
	}
	psa_hash_abort(&hash);
	return result_of(status);
}

int sigtel_sha256_walk(uint8_t node[SIGTEL_SHA256_SIZE],
		       const uint8_t prefix[SIGTEL_SHA256_PREFIX_SIZE], uint8_t from, uint8_t to)
{
	uint8_t input[SIGTEL_SHA256_PREFIX_SIZE + 1 + SIGTEL_SHA256_SIZE];
	psa_status_t status = PSA_SUCCESS;
	size_t size;

	memcpy(input, prefix, SIGTEL_SHA256_PREFIX_SIZE);
	for (uint8_t j = from; j < to && status == PSA_SUCCESS; j++) {
		input[SIGTEL_SHA256_PREFIX_SIZE] = j;
		memcpy(input + SIGTEL_SHA256_PREFIX_SIZE + 1, node, SIGTEL_SHA256_SIZE);
		status = psa_hash_compute(PSA_ALG_SHA_256, input, sizeof(input), node,
					  SIGTEL_SHA256_SIZE, &size);
	}
	sigtel_wipe(input, sizeof(input));
	return result_of(status);
}

#endif /* SIGTEL_WOTS_PSA */
