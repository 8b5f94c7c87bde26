/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_NATIVE_ESEM_DIRECT_API_H_
#define SIGTEL_NATIVE_ESEM_DIRECT_API_H_

#include <sigtel/schemes/esem_direct.h>

extern const struct sigtel_scheme sigtel_scheme_esem_direct;

#endif /* SIGTEL_NATIVE_ESEM_DIRECT_API_H_ */
