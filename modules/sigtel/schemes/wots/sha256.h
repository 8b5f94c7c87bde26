/* SPDX-License-Identifier: Apache-2.0 */

/*
 * SHA-256, from sha256.c or, with SIGTEL_WOTS_PSA, from psa.c. Only a PSA provider can fail. Each
 * call returns 0 or SIGTEL_EIO, and after a failure its output must not leave the device.
 */

#ifndef SIGTEL_SCHEMES_WOTS_SHA256_H_
#define SIGTEL_SCHEMES_WOTS_SHA256_H_

#include <stddef.h>
#include <stdint.h>

#include <sigtel/error.h>

#define SIGTEL_SHA256_SIZE        32
#define SIGTEL_SHA256_PREFIX_SIZE 22

SIGTEL_MUST_CHECK int sigtel_sha256_init(void);

/* Hashes head || data, which are public. */
SIGTEL_MUST_CHECK int sigtel_sha256(uint8_t out[SIGTEL_SHA256_SIZE], const uint8_t *head,
				    size_t head_size, const uint8_t *data, size_t data_size);

/* Sets the secret node to SHA-256(prefix || byte j || node), for j from `from` to `to` - 1. */
SIGTEL_MUST_CHECK int sigtel_sha256_walk(uint8_t node[SIGTEL_SHA256_SIZE],
					 const uint8_t prefix[SIGTEL_SHA256_PREFIX_SIZE],
					 uint8_t from, uint8_t to);

#endif /* SIGTEL_SCHEMES_WOTS_SHA256_H_ */
