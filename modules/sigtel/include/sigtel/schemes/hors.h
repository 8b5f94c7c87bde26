/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The HORS backend. docs/schemes/hors.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_HORS_H_
#define SIGTEL_SCHEMES_HORS_H_

#include <sigtel/scheme.h>

/** Secrets in a row. */
#define SIGTEL_HORS_T 1024
/** Secrets in a signature. */
#define SIGTEL_HORS_K 25

#define SIGTEL_HORS_PADS           3
#define SIGTEL_HORS_SIGNATURE_SIZE (1 + SIGTEL_HORS_K * SIGTEL_SECRET_SIZE)

/** The backend's context. Its fields are private. */
struct sigtel_hors {
	const struct sigtel_key *key;
	uint8_t pads[SIGTEL_HORS_PADS][SIGTEL_DIGEST_SIZE];
};

extern const struct sigtel_scheme sigtel_scheme_hors;

#endif /* SIGTEL_SCHEMES_HORS_H_ */
