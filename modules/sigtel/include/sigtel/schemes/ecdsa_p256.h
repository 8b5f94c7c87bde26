/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The ECDSA P-256 backend. docs/schemes/ecdsa-p256.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_ECDSA_P256_H_
#define SIGTEL_SCHEMES_ECDSA_P256_H_

#include <sigtel/scheme.h>

#define SIGTEL_ECDSA_P256_SIGNATURE_SIZE 64

/** The backend's context. Its fields are private. */
struct sigtel_ecdsa_p256 {
	const struct sigtel_key *key;
};

/** Opening and signing give SIGTEL_EIO if the PSA provider fails or lacks an algorithm. */
extern const struct sigtel_scheme sigtel_scheme_ecdsa_p256;

#endif /* SIGTEL_SCHEMES_ECDSA_P256_H_ */
