/* SPDX-License-Identifier: Apache-2.0 */

/* Winternitz on the server. A device key is the 124 bytes of struct sigtel_key. */

#ifndef SIGTEL_NATIVE_WOTS_API_H_
#define SIGTEL_NATIVE_WOTS_API_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sigtel_scheme;

extern const struct sigtel_scheme sigtel_scheme_wots;

/* Derives the public key of an anchor. Returns 0 or a negative sigtel_error. */
int sigtel_wots_anchor_key(uint8_t out[32], const uint8_t *device_key, uint16_t anchor);

/*
 * Checks a signature of the right size for the key's w, against the one-time public key that it
 * names. Reads none of the device key's secrets.
 */
bool sigtel_wots_verify(const uint8_t *device_key, const uint8_t public_key[32], uint32_t index,
			const uint8_t *record, size_t size, const uint8_t *signature);

#endif /* SIGTEL_NATIVE_WOTS_API_H_ */
