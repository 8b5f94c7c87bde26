/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The ETA backend. docs/schemes/eta.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_ETA_H_
#define SIGTEL_SCHEMES_ETA_H_

#include <sigtel/scalar.h>
#include <sigtel/scheme.h>

#define SIGTEL_ETA_SIGNATURE_SIZE 47
#define SIGTEL_ETA_COUPON_SIZE    48

/** The backend's context. Its fields are private. */
struct sigtel_eta {
	const struct sigtel_key *key;
	struct sigtel_scalar_key y;
};

extern const struct sigtel_scheme sigtel_scheme_eta;

#endif /* SIGTEL_SCHEMES_ETA_H_ */
