/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The SEMECS backend. docs/schemes/semecs.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_SEMECS_H_
#define SIGTEL_SCHEMES_SEMECS_H_

#include <sigtel/scalar.h>
#include <sigtel/scheme.h>

#define SIGTEL_SEMECS_SIGNATURE_SIZE 63
#define SIGTEL_SEMECS_COUPON_SIZE    64

/** The backend's context. Its fields are private. */
struct sigtel_semecs {
	const struct sigtel_key *key;
	struct sigtel_scalar_key y;
};

extern const struct sigtel_scheme sigtel_scheme_semecs;

#endif /* SIGTEL_SCHEMES_SEMECS_H_ */
