/* SPDX-License-Identifier: Apache-2.0 */

/* The device's signer, run on the host. */

#ifndef SIGTEL_NATIVE_SIGNER_API_H_
#define SIGTEL_NATIVE_SIGNER_API_H_

#include <stddef.h>
#include <stdint.h>

struct sigtel_scheme;

#endif /* SIGTEL_NATIVE_SIGNER_API_H_ */
