/* SPDX-License-Identifier: Apache-2.0 */

/* GLP on the server. A device key is the 124 bytes of struct sigtel_key. */

#ifndef SIGTEL_NATIVE_GLP_API_H_
#define SIGTEL_NATIVE_GLP_API_H_

#include <stddef.h>
#include <stdint.h>

struct sigtel_scheme;

extern const struct sigtel_scheme sigtel_scheme_glp;

/* Derives t. Returns 0 or a negative sigtel_error. */
int sigtel_glp_public_key(uint8_t out[1536], const uint8_t *device_key);

enum sigtel_glp_verdict {
	SIGTEL_GLP_VALID,
	SIGTEL_GLP_OUT_OF_RANGE,
	SIGTEL_GLP_MISMATCH
};

/* Every coefficient of t must be below p. Reads none of the device key's secrets. */
enum sigtel_glp_verdict sigtel_glp_verify(const uint8_t *device_key, const uint8_t t[1536],
					  uint32_t index, const uint8_t *record, size_t size,
					  const uint8_t signature[1952]);

#endif /* SIGTEL_NATIVE_GLP_API_H_ */
