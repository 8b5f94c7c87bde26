/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The private key of the FourQ backends, declared here so that their contexts can hold one.
 */

#ifndef SIGTEL_SCALAR_H_
#define SIGTEL_SCALAR_H_

#include <stdint.h>

/** Bytes in an integer below q, the order of FourQ's group. */
#define SIGTEL_SCALAR_SIZE 31

/** A private key y, prepared for signing. Its fields are private. */
struct sigtel_scalar_key {
	/* Row i is -y * 2^(64 i) mod q, so a product needs 72 bits of reduction instead of 256. */
	uint32_t rows[4][8];
};

#endif /* SIGTEL_SCALAR_H_ */
