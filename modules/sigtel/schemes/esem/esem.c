/* SPDX-License-Identifier: Apache-2.0 */

/* ESEM: a share is 18 of 1,024 table entries, each computed when it is picked. */

#include "schemes/esem/shared.h"

#define SCHEME_ID 3

#define ENTRIES 1024U
#define PICKS   18

static int add_share(const void *context, struct sigtel_scalar_sum *r, uint8_t party,
		     const uint8_t draw[SIGTEL_PRF_SIZE])
{
	const struct sigtel_esem *esem = context;
	uint8_t block[SIGTEL_PRF_SIZE];

	for (uint8_t i = 0; i < PICKS; i++) {
		uint16_t pick = sigtel_load16(&draw[2 * i]) % ENTRIES;

		sigtel_esem_entry(block, esem->key, esem->parties[party].z, pick);
		sigtel_scalar_add(r, block);
	}
	sigtel_wipe(block, sizeof(block));
	return SIGTEL_OK;
}

static int sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	return sigtel_esem_sign(context, signature, message, add_share);
}

const struct sigtel_scheme sigtel_scheme_esem = {
	.id = SCHEME_ID,
	.signature_max = SIGTEL_ESEM_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_esem),
	.open = sigtel_esem_open,
	.sign = sign,
};
