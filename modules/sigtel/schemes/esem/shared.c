/* SPDX-License-Identifier: Apache-2.0 */

/* ESEM (Ozmen, Behnia and Yavuz, algorithms 1 and 2). docs/schemes/esem.md gives each departure. */

#include "schemes/esem/shared.h"

#include "crypto/blake2s.h"
#include "../params.h"

#define PURPOSE_PRIVATE_KEY  1
#define PURPOSE_PARTY_SECRET 2
#define PURPOSE_PARTY_KEYS   3
#define PURPOSE_TABLE        4
#define PURPOSE_X            5
#define PURPOSE_CHALLENGE    6

#define PARTIES_MIN 2
#define X_SIZE      16

static void derive(uint8_t block[SIGTEL_PRF_SIZE], const struct sigtel_key *key,
		   const uint8_t secret[SIGTEL_SECRET_SIZE], uint8_t purpose, uint16_t position)
{
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, key, purpose, 0);
	sigtel_store16(domain.position, position);
	sigtel_prf(block, secret, &domain);
	sigtel_wipe(domain.position, sizeof(domain.position));
}

void sigtel_esem_party_secret(uint8_t block[SIGTEL_PRF_SIZE], const struct sigtel_key *key,
			      uint8_t party)
{
	derive(block, key, key->seed, PURPOSE_PARTY_SECRET, party + 1U);
}

/* An entry has 256 bits. With the paper's 128, three signatures give y away. */
void sigtel_esem_entry(uint8_t block[SIGTEL_PRF_SIZE], const struct sigtel_key *key,
		       const uint8_t z[SIGTEL_SECRET_SIZE], uint16_t number)
{
	derive(block, key, z, PURPOSE_TABLE, number);
}

int sigtel_esem_open(void *context, const struct sigtel_key *key)
{
	struct sigtel_esem *esem = context;
	uint8_t parties = sigtel_esem_parties(key);
	uint8_t block[SIGTEL_PRF_SIZE];

	if (parties < PARTIES_MIN || parties > SIGTEL_ESEM_PARTIES_MAX ||
	    !sigtel_params_end(key, 1)) {
		return SIGTEL_ESCHEME;
	}
	esem->key = key;
	derive(block, key, key->seed, PURPOSE_PRIVATE_KEY, 0);
	sigtel_scalar_prepare(&esem->y, block);
	memcpy(esem->w, &block[SIGTEL_SCALAR_INPUT_SIZE], sizeof(esem->w));
	for (uint8_t j = 0; j < parties; j++) {
		struct sigtel_esem_party *party = &esem->parties[j];

		sigtel_esem_party_secret(block, key, j);
		memcpy(party->z, block, sizeof(party->z));
		derive(block, key, party->z, PURPOSE_PARTY_KEYS, j + 1U);
		memcpy(party->k, block, sizeof(party->k));
	}
	sigtel_wipe(block, sizeof(block));
	return SIGTEL_OK;
}

int sigtel_esem_sign(void *context, uint8_t *signature, const struct sigtel_message *message,
		     sigtel_esem_share add_share)
{
	const struct sigtel_esem *esem = context;
	struct sigtel_scalar_sum sum = {{0}};
	struct sigtel_domain domain;
	uint8_t block[SIGTEL_PRF_SIZE];
	uint8_t *x = signature + SIGTEL_SCALAR_SIZE;
	uint8_t *r = block;
	uint8_t *e = &block[SIGTEL_SCALAR_INPUT_SIZE];
	int result = SIGTEL_OK;

	/* x covers the message too, so a rewound counter cannot repeat a nonce. */
	sigtel_domain_init(&domain, esem->key, PURPOSE_X, message->index);
	sigtel_hash(block, &domain, esem->w, sizeof(esem->w), message->data, message->size);
	memcpy(x, block, X_SIZE);

	/* x takes the domain's place in a draw: k was derived for this one purpose and key id. */
	memcpy(&domain, x, X_SIZE);
	for (uint8_t j = 0; j < sigtel_esem_parties(esem->key); j++) {
		sigtel_prf(block, esem->parties[j].k, &domain);
		result = add_share(context, &sum, j, block);
		if (result != SIGTEL_OK) {
			sigtel_wipe(&sum, sizeof(sum));
			goto out;
		}
	}
	sigtel_scalar_finish(r, &sum);
	r[SIGTEL_SCALAR_SIZE] = 0;

	sigtel_domain_init(&domain, esem->key, PURPOSE_CHALLENGE, message->index);
	sigtel_hash(e, &domain, x, X_SIZE, message->data, message->size);
	sigtel_scalar_mulsub(signature, r, e, &esem->y);
	result = SIGTEL_ESEM_SIGNATURE_SIZE;
out:
	sigtel_wipe(block, sizeof(block));
	return result;
}
