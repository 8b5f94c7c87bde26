/* SPDX-License-Identifier: Apache-2.0 */

#include "esem/api.h"

#include "crypto/bytes.h"
#include "crypto/scalar.h"

#define STRIDE SIGTEL_SCALAR_INPUT_SIZE

void sigtel_secrets_sum(uint8_t out[32], const uint8_t *secrets, size_t count)
{
	struct sigtel_scalar_sum sum = {{0}};

	for (size_t i = 0; i < count; i++) {
		sigtel_scalar_add(&sum, &secrets[STRIDE * i]);
	}
	sigtel_scalar_finish(out, &sum);
	out[SIGTEL_SCALAR_SIZE] = 0;
}

void sigtel_secrets_respond(uint8_t out[32], const uint8_t nonce[32], const uint8_t *weights,
			    const uint8_t *secrets, size_t count)
{
	struct sigtel_scalar_key secret;

	sigtel_secrets_sum(out, nonce, 1);
	for (size_t i = 0; i < count; i++) {
		sigtel_scalar_prepare(&secret, &secrets[STRIDE * i]);
		sigtel_scalar_mulsub(out, out, &weights[STRIDE * i], &secret);
	}
	sigtel_wipe(&secret, sizeof(secret));
}
