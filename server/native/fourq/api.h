/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The FourQ curve, for key generation and verification. Scalars are 32 little-endian bytes and
 * need not be reduced. An encoded point is 32 bytes. A decoded point is 64: x, then y. Arrays are
 * packed. Only sigtel_fourq_mul_base() is constant-time. Every call is safe from any thread.
 */

#ifndef SIGTEL_NATIVE_FOURQ_API_H_
#define SIGTEL_NATIVE_FOURQ_API_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sigtel_fourq_status {
	SIGTEL_FOURQ_VALID,
	SIGTEL_FOURQ_NOT_CANONICAL,
	SIGTEL_FOURQ_OFF_CURVE,
	SIGTEL_FOURQ_OUTSIDE_SUBGROUP,
};

enum sigtel_fourq_status sigtel_fourq_decode(uint8_t decoded[64], const uint8_t encoded[32]);
void sigtel_fourq_encode(uint8_t encoded[32], const uint8_t decoded[64]);

/* The sum of decoded points, decoded. */
void sigtel_fourq_sum(uint8_t out[64], const uint8_t *points, size_t count);

/* The sum of scalars[i] * points[i], decoded. */
void sigtel_fourq_combine(uint8_t out[64], const uint8_t *scalars, const uint8_t *points,
			  size_t count);

/* encoded[i] = scalars[i] * G, in constant time. */
void sigtel_fourq_mul_base(uint8_t *encoded, const uint8_t *scalars, size_t count);

/* A point that is multiplied often. Its second use gives it a table of 24 KiB. */
struct sigtel_fourq_key;

/* Returns NULL if there is no memory. */
struct sigtel_fourq_key *sigtel_fourq_key_new(const uint8_t decoded[64]);
void sigtel_fourq_key_free(struct sigtel_fourq_key *key);

/* encoded[i] = s[i] * G + e[i] * keys[i]. */
void sigtel_fourq_mul_double(uint8_t *encoded, const uint8_t *s, const uint8_t *e,
			     struct sigtel_fourq_key *const *keys, size_t count);

/* "ifma", "avx2" or "portable": the first that the CPU has and that passes its self-check. */
const char *sigtel_fourq_path(void);

/* Chooses another path for the process. Returns false if it is missing or fails the check. */
bool sigtel_fourq_use_path(const char *name);

#endif /* SIGTEL_NATIVE_FOURQ_API_H_ */
