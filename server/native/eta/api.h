/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_NATIVE_ETA_API_H_
#define SIGTEL_NATIVE_ETA_API_H_

#include <sigtel/schemes/eta.h>

extern const struct sigtel_scheme sigtel_scheme_eta;

#endif /* SIGTEL_NATIVE_ETA_API_H_ */
