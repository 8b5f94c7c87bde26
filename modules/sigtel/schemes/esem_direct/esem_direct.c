/* SPDX-License-Identifier: Apache-2.0 */

/* ESEM-direct: a share is the draw itself. docs/schemes/esem-direct.md argues its security. */

#include <sigtel/schemes/esem_direct.h>

#include "schemes/esem/shared.h"

#define SCHEME_ID 5

static int add_share(const void *context, struct sigtel_scalar_sum *r, uint8_t party,
		     const uint8_t draw[SIGTEL_PRF_SIZE])
{
	(void)context;
	(void)party;
	sigtel_scalar_add(r, draw);
	return SIGTEL_OK;
}

static int sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	return sigtel_esem_sign(context, signature, message, add_share);
}

const struct sigtel_scheme sigtel_scheme_esem_direct = {
	.id = SCHEME_ID,
	.signature_max = SIGTEL_ESEM_DIRECT_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_esem_direct),
	.open = sigtel_esem_open,
	.sign = sign,
};
