/* SPDX-License-Identifier: Apache-2.0 */

/* What esem, esem2 and esem-direct have in common: all but how a party's share is summed. */

#ifndef SIGTEL_SCHEMES_ESEM_SHARED_H_
#define SIGTEL_SCHEMES_ESEM_SHARED_H_

#include <sigtel/schemes/esem.h>

#include "crypto/chacha.h"
#include "crypto/scalar.h"

/* Adds to r the share of a party (from 0) that its draw selects. Returns 0 or a sigtel_error. */
typedef int (*sigtel_esem_share)(const void *context, struct sigtel_scalar_sum *r, uint8_t party,
				 const uint8_t draw[SIGTEL_PRF_SIZE]);

static inline uint8_t sigtel_esem_parties(const struct sigtel_key *key)
{
	return key->params[0];
}

/* Each context starts with a struct sigtel_esem. */
int sigtel_esem_open(void *context, const struct sigtel_key *key);

int sigtel_esem_sign(void *context, uint8_t *signature, const struct sigtel_message *message,
		     sigtel_esem_share add_share);

/* The block starts with z of a party (from 0). */
void sigtel_esem_party_secret(uint8_t block[SIGTEL_PRF_SIZE], const struct sigtel_key *key,
			      uint8_t party);

/* The block starts with an entry of the table under z. */
void sigtel_esem_entry(uint8_t block[SIGTEL_PRF_SIZE], const struct sigtel_key *key,
		       const uint8_t z[SIGTEL_SECRET_SIZE], uint16_t number);

#endif /* SIGTEL_SCHEMES_ESEM_SHARED_H_ */
