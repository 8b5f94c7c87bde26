/* SPDX-License-Identifier: Apache-2.0 */

/* The PRF: one ChaCha12 block, with the domain as state words 12 to 15. */

#ifndef SIGTEL_CRYPTO_CHACHA_H_
#define SIGTEL_CRYPTO_CHACHA_H_

#include "crypto/domain.h"

#define SIGTEL_PRF_SIZE 64

/* The output must not overlap the key or the domain. */
void sigtel_prf(uint8_t out[SIGTEL_PRF_SIZE], const uint8_t key[SIGTEL_SECRET_SIZE],
		const struct sigtel_domain *domain);

#endif /* SIGTEL_CRYPTO_CHACHA_H_ */
