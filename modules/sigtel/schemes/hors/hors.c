/* SPDX-License-Identifier: Apache-2.0 */

/* HORS, on a fresh row of secrets for each index. docs/schemes/hors.md gives each departure. */

#include "crypto/blake2s.h"
#include "schemes/hors/subset.h"

#define SCHEME_ID 6

static int hors_open(void *context, const struct sigtel_key *key)
{
	static const uint8_t none[SIGTEL_KEY_PARAMS_SIZE] = {0};

	if (!sigtel_equal(key->params, none, sizeof(none))) {
		return SIGTEL_ESCHEME;
	}
	sigtel_hors_prepare(context, key);
	return SIGTEL_OK;
}

static int hors_sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	const struct sigtel_hors *hors = context;
	uint8_t digest[SIGTEL_DIGEST_SIZE];
	uint16_t columns[SIGTEL_HORS_K];
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, hors->key, SIGTEL_HORS_PURPOSE_DIGEST, message->index);
	sigtel_hash(digest, &domain, NULL, 0, message->data, message->size);
	signature[0] = sigtel_hors_select(columns, hors, message->index, digest);
	sigtel_hors_reveal(signature + 1, hors->key, message->index, columns);
	return SIGTEL_HORS_SIGNATURE_SIZE;
}

const struct sigtel_scheme sigtel_scheme_hors = {
	.id = SCHEME_ID,
	.signature_max = SIGTEL_HORS_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_hors),
	.open = hors_open,
	.sign = hors_sign,
};
