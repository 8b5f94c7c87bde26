/* SPDX-License-Identifier: Apache-2.0 */

/* SEMECS (Yavuz and Ozmen, algorithm 3). docs/schemes/semecs.md gives each departure. */

#include <sigtel/schemes/semecs.h>

#include "crypto/blake2s.h"
#include "crypto/chacha.h"
#include "crypto/scalar.h"
#include "schemes/params.h"

#define SCHEME_ID 1

#define PURPOSE_PRIVATE_KEY 1
#define PURPOSE_NONCE       2
#define PURPOSE_CHALLENGE   3

/* c is a length byte and that many bytes of the message, padded with zeros and masked by z. */
#define C_SIZE    32
#define RECOVERED (C_SIZE - 1)

static int semecs_open(void *context, const struct sigtel_key *key)
{
	struct sigtel_semecs *semecs = context;
	struct sigtel_domain domain;
	uint8_t block[SIGTEL_PRF_SIZE];

	if (!sigtel_params_end(key, 0)) {
		return SIGTEL_ESCHEME;
	}
	semecs->key = key;
	sigtel_domain_init(&domain, key, PURPOSE_PRIVATE_KEY, 0);
	sigtel_prf(block, key->seed, &domain);
	sigtel_scalar_prepare(&semecs->y, block);
	sigtel_wipe(block, sizeof(block));
	return SIGTEL_OK;
}

/* The coupon is r || z. */
static void make_coupon(void *context, void *coupon, uint32_t index, uint16_t part)
{
	const struct sigtel_semecs *semecs = context;
	struct sigtel_domain domain;

	(void)part;
	sigtel_domain_init(&domain, semecs->key, PURPOSE_NONCE, index);
	sigtel_prf(coupon, semecs->key->seed, &domain);
}

static int semecs_sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	const struct sigtel_semecs *semecs = context;
	struct sigtel_coupon_source *coupons = message->coupons;
	uint8_t *r = coupons != NULL ? coupons->take(coupons, message->index, 0) : NULL;
	uint8_t head = message->size < RECOVERED ? (uint8_t)message->size : RECOVERED;
	uint8_t block[SIGTEL_PRF_SIZE];
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, semecs->key, PURPOSE_NONCE, message->index);
	if (r == NULL) {
		r = block;
		sigtel_prf(block, semecs->key->seed, &domain);
	}

	/* c takes the place of z, and then e that of c. */
	uint8_t *work = r + SIGTEL_SCALAR_INPUT_SIZE;

	work[0] ^= head;
	sigtel_xor(work + 1, message->data, head);
	sigtel_copy(signature + SIGTEL_SCALAR_SIZE, work, C_SIZE);
	domain.purpose = PURPOSE_CHALLENGE;
	sigtel_hash(work, &domain, work, C_SIZE, message->data + head, message->size - head);
	sigtel_scalar_mulsub(signature, r, work, &semecs->y);
	sigtel_wipe(r, SIGTEL_SEMECS_COUPON_SIZE);
	return SIGTEL_SEMECS_SIGNATURE_SIZE;
}

static const struct sigtel_coupon_ops coupon_ops = {
	.size = SIGTEL_SEMECS_COUPON_SIZE,
	.parts = 1,
	.make = make_coupon,
};

const struct sigtel_scheme sigtel_scheme_semecs = {
	.id = SCHEME_ID,
	.recovered = RECOVERED,
	.signature_max = SIGTEL_SEMECS_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_semecs),
	.open = semecs_open,
	.sign = semecs_sign,
	.coupon = &coupon_ops,
};
