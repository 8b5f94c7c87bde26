/* SPDX-License-Identifier: Apache-2.0 */

/* ETA (Yavuz and Ozmen, algorithm 2). docs/schemes/eta.md gives each departure. */

#include <sigtel/schemes/eta.h>

#include "crypto/blake2s.h"
#include "crypto/chacha.h"
#include "crypto/scalar.h"
#include "../params.h"

#define SCHEME_ID 2

#define PURPOSE_PRIVATE_KEY 1
#define PURPOSE_NONCE       2
#define PURPOSE_CHALLENGE   3

#define X_SIZE 16

static int eta_open(void *context, const struct sigtel_key *key)
{
	struct sigtel_eta *eta = context;
	struct sigtel_domain domain;
	uint8_t block[SIGTEL_PRF_SIZE];

	if (!sigtel_params_end(key, 0)) {
		return SIGTEL_ESCHEME;
	}
	eta->key = key;
	sigtel_domain_init(&domain, key, PURPOSE_PRIVATE_KEY, 0);
	sigtel_prf(block, key->seed, &domain);
	sigtel_scalar_prepare(&eta->y, block);
	sigtel_wipe(block, sizeof(block));
	return SIGTEL_OK;
}

/* The coupon is r || x. The paper chains r and draws x at random. */
static void make_coupon(void *context, void *coupon, uint32_t index, uint16_t part)
{
	const struct sigtel_eta *eta = context;
	struct sigtel_domain domain;
	uint8_t block[SIGTEL_PRF_SIZE];

	(void)part;
	sigtel_domain_init(&domain, eta->key, PURPOSE_NONCE, index);
	sigtel_prf(block, eta->key->seed, &domain);
	memcpy(coupon, block, SIGTEL_ETA_COUPON_SIZE);
	sigtel_wipe(block, sizeof(block));
}

static int eta_sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	const struct sigtel_eta *eta = context;
	struct sigtel_coupon_source *coupons = message->coupons;
	uint8_t *r = coupons != NULL ? coupons->take(coupons, message->index, 0) : NULL;
	uint8_t *x = signature + SIGTEL_SCALAR_SIZE;
	uint8_t fresh[SIGTEL_ETA_COUPON_SIZE];
	uint8_t e[SIGTEL_HASH_SIZE];
	struct sigtel_domain domain;

	if (r == NULL) {
		r = fresh;
		make_coupon(context, fresh, message->index, 0);
	}
	memcpy(x, r + SIGTEL_SCALAR_INPUT_SIZE, X_SIZE);
	sigtel_domain_init(&domain, eta->key, PURPOSE_CHALLENGE, message->index);
	sigtel_hash(e, &domain, x, X_SIZE, message->data, message->size);
	sigtel_scalar_mulsub(signature, r, e, &eta->y);
	sigtel_wipe(r, SIGTEL_ETA_COUPON_SIZE);
	return SIGTEL_ETA_SIGNATURE_SIZE;
}

static const struct sigtel_coupon_ops coupon_ops = {
	.size = SIGTEL_ETA_COUPON_SIZE,
	.parts = 1,
	.make = make_coupon,
};

const struct sigtel_scheme sigtel_scheme_eta = {
	.id = SCHEME_ID,
	.signature_max = SIGTEL_ETA_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_eta),
	.open = eta_open,
	.sign = eta_sign,
	.coupon = &coupon_ops,
};
