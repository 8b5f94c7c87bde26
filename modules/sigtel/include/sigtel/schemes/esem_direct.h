/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The ESEM-direct backend. docs/schemes/esem-direct.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_ESEM_DIRECT_H_
#define SIGTEL_SCHEMES_ESEM_DIRECT_H_

#include <sigtel/schemes/esem.h>

#define SIGTEL_ESEM_DIRECT_SIGNATURE_SIZE SIGTEL_ESEM_SIGNATURE_SIZE

/** The backend's context. Its fields are private. */
struct sigtel_esem_direct {
	struct sigtel_esem esem;
};

extern const struct sigtel_scheme sigtel_scheme_esem_direct;

#endif /* SIGTEL_SCHEMES_ESEM_DIRECT_H_ */
