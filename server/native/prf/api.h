/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_NATIVE_PRF_API_H_
#define SIGTEL_NATIVE_PRF_API_H_

#include <stdint.h>

/* The device's PRF, with the domain as bytes. */
void sigtel_prf_block(uint8_t out[64], const uint8_t key[32], const uint8_t domain[16]);

#endif /* SIGTEL_NATIVE_PRF_API_H_ */
