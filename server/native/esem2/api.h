/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_NATIVE_ESEM2_API_H_
#define SIGTEL_NATIVE_ESEM2_API_H_

#include <sigtel/schemes/esem2.h>

extern const struct sigtel_scheme sigtel_scheme_esem2;

#endif /* SIGTEL_NATIVE_ESEM2_API_H_ */
