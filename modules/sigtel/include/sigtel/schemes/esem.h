/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The ESEM backend. docs/schemes/esem.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_ESEM_H_
#define SIGTEL_SCHEMES_ESEM_H_

#include <sigtel/scalar.h>
#include <sigtel/scheme.h>

#define SIGTEL_ESEM_SIGNATURE_SIZE 47

/** The most parties that a key may have. A build can lower it to shrink the contexts. */
#ifndef SIGTEL_ESEM_PARTIES_MAX
#define SIGTEL_ESEM_PARTIES_MAX 8
#endif

/** The backend's context. Its fields are private. */
struct sigtel_esem {
	const struct sigtel_key *key;
	struct sigtel_scalar_key y;
	uint8_t w[SIGTEL_SECRET_SIZE];
	struct sigtel_esem_party {
		uint8_t z[SIGTEL_SECRET_SIZE];
		uint8_t k[SIGTEL_SECRET_SIZE];
	} parties[SIGTEL_ESEM_PARTIES_MAX];
};

extern const struct sigtel_scheme sigtel_scheme_esem;

#endif /* SIGTEL_SCHEMES_ESEM_H_ */
