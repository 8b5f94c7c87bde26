/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_SCHEMES_SCHNORRQ_SHA512_H_
#define SIGTEL_SCHEMES_SCHNORRQ_SHA512_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIGTEL_SHA512_SIZE 64

/* Starts the provider. A failure that matters shows in the first hash. */
void sigtel_sha512_start(void);

/* Hashes prefix || data. False if the provider fails. */
bool sigtel_sha512(uint8_t out[SIGTEL_SHA512_SIZE], const uint8_t *prefix, size_t prefix_size,
		   const uint8_t *data, size_t data_size);

#endif /* SIGTEL_SCHEMES_SCHNORRQ_SHA512_H_ */
