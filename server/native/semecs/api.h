/* SPDX-License-Identifier: Apache-2.0 */

/* SEMECS key generation and verification. docs/schemes/semecs.md specifies the bytes. */

#ifndef SIGTEL_NATIVE_SEMECS_API_H_
#define SIGTEL_NATIVE_SEMECS_API_H_

#include <sigtel/schemes/semecs.h>

#include "fourq/api.h"

extern const struct sigtel_scheme sigtel_scheme_semecs;

/* Both take the 124 bytes of a device key, and run in constant time. A slot is 64 bytes. */
void sigtel_semecs_public_point(uint8_t encoded[32], const uint8_t *key);
void sigtel_semecs_slots(uint8_t *slots, const uint8_t *key, uint32_t first, uint32_t count);

enum sigtel_semecs_verdict {
	SIGTEL_SEMECS_VALID,
	SIGTEL_SEMECS_UNREDUCED,
	SIGTEL_SEMECS_MISMATCH,
	SIGTEL_SEMECS_BAD_LENGTH,
	SIGTEL_SEMECS_BAD_PADDING,
	SIGTEL_SEMECS_STRAY_BODY,
};

/*
 * Each array has an item for each frame, packed: a key id of 8 bytes, a signature of 63, the slot
 * at the frame's index, and a body of body_sizes[i]. It writes a verdict for each, and 32 bytes
 * of `recovered`, which for a valid frame are a length and that many first bytes of the record.
 * A frame costs the same whatever its verdict.
 */
void sigtel_semecs_verify(uint8_t *verdicts, uint8_t *recovered,
			  struct sigtel_fourq_key *const *keys, const uint8_t *key_ids,
			  const uint32_t *indices, const uint8_t *signatures, const uint8_t *slots,
			  const uint8_t *bodies, const uint32_t *body_sizes, size_t count);

#endif /* SIGTEL_NATIVE_SEMECS_API_H_ */
