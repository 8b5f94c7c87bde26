/* SPDX-License-Identifier: Apache-2.0 */

/* HORS for the server. A row is the 1,024 public values of 32 bytes that a key holds for it. */

#ifndef SIGTEL_NATIVE_HORS_API_H_
#define SIGTEL_NATIVE_HORS_API_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern const struct sigtel_scheme sigtel_scheme_hors;

enum sigtel_hors_verdict {
	SIGTEL_HORS_VALID = -1,
	SIGTEL_HORS_WRONG_COUNTER = -2,
	SIGTEL_HORS_WRONG_SECRET = -3,
	/* Only MUM-HORS has a state. */
	SIGTEL_HORS_NO_WINDOW = -4,
	SIGTEL_HORS_DAMAGED_STATE = -5,
};

/* Derives count rows of a 124-byte device key. With portable, it uses no vector code. */
void sigtel_hors_make_rows(uint8_t *rows, const uint8_t *device_key, uint32_t first, uint32_t count,
			   bool portable);

/* Checks a signature of the right size against the row of its index. */
enum sigtel_hors_verdict sigtel_hors_verify(const uint8_t key_id[8], const uint8_t *row,
					    uint32_t index, const uint8_t *message, size_t size,
					    const uint8_t *signature);

#endif /* SIGTEL_NATIVE_HORS_API_H_ */
