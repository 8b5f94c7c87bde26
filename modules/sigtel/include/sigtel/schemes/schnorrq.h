/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The SchnorrQ backend. docs/schemes/schnorrq.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_SCHNORRQ_H_
#define SIGTEL_SCHEMES_SCHNORRQ_H_

#include <sigtel/scalar.h>
#include <sigtel/scheme.h>

#define SIGTEL_SCHNORRQ_SIGNATURE_SIZE 64

/** The backend's context. Its fields are private. */
struct sigtel_schnorrq {
	const struct sigtel_key *key;
	struct sigtel_scalar_key scalar;
	uint8_t nonce_key[32];
	uint8_t public_key[32];
};

/** Opening and signing give SIGTEL_EIO if the PSA provider fails or lacks SHA-512. */
extern const struct sigtel_scheme sigtel_scheme_schnorrq;

#endif /* SIGTEL_SCHEMES_SCHNORRQ_H_ */
