/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_NATIVE_ESEM_API_H_
#define SIGTEL_NATIVE_ESEM_API_H_

#include <sigtel/schemes/esem.h>

extern const struct sigtel_scheme sigtel_scheme_esem;

/*
 * Arithmetic on secrets, in constant time, which Python's integers are not. Scalars are packed,
 * 32 little-endian bytes each, and results are reduced modulo q.
 */

void sigtel_secrets_sum(uint8_t out[32], const uint8_t *secrets, size_t count);

/* out = nonce - the sum of weights[i] * secrets[i]. */
void sigtel_secrets_respond(uint8_t out[32], const uint8_t nonce[32], const uint8_t *weights,
			    const uint8_t *secrets, size_t count);

#endif /* SIGTEL_NATIVE_ESEM_API_H_ */
