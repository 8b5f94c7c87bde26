/* SPDX-License-Identifier: Apache-2.0 */

/* s G + e Y for public scalars, and the keys' tables. */

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "fourq/api.h"
#include "fourq/path.h"
#include "fourq/scalar.h"

#define CACHE_LINE    64
#define KEY_COMB_SIZE (sizeof(struct addend) * KEY_TABLES * COMB_ENTRIES(KEY_TEETH))
#define TABLE_BITS    (KEY_TEETH * PUBLIC_COLUMNS)

struct sigtel_fourq_key {
	_Atomic(struct addend *) comb;
	atomic_bool used;
	struct affine point;
};

static _Alignas(CACHE_LINE) struct addend base_comb[BASE_TABLES * COMB_ENTRIES(BASE_TEETH)];
static pthread_once_t base_once = PTHREAD_ONCE_INIT;

static void build_base_comb(void)
{
	fourq_build_comb(base_comb, &fourq_generator, BASE_TABLES, BASE_TEETH, PUBLIC_COLUMNS);
}

struct sigtel_fourq_key *sigtel_fourq_key_new(const uint8_t decoded[64])
{
	struct sigtel_fourq_key *key = malloc(sizeof(*key));

	if (key != NULL) {
		fourq_load(&key->point, decoded);
		atomic_init(&key->used, false);
		atomic_init(&key->comb, NULL);
	}
	return key;
}

void sigtel_fourq_key_free(struct sigtel_fourq_key *key)
{
	free(key->comb);
	free(key);
}

/* NULL at a key's first use, which may be its last, and when there is no memory. */
static const struct addend *comb_of(struct sigtel_fourq_key *key)
{
	struct addend *comb = key->comb;
	struct addend *rival = NULL;

	if (comb != NULL || !atomic_exchange(&key->used, true)) {
		return comb;
	}
	comb = aligned_alloc(CACHE_LINE, KEY_COMB_SIZE);
	if (comb != NULL) {
		fourq_build_comb(comb, &key->point, KEY_TABLES, KEY_TEETH, PUBLIC_COLUMNS);
		if (!atomic_compare_exchange_strong(&key->comb, &rival, comb)) {
			free(comb);
		}
	}
	return key->comb;
}

/* Packs bits 0, 9, ... 54. The multiplier's terms move them to 48 to 54, and no two collide. */
static uint32_t column_bits(uint64_t rows)
{
	_Static_assert(KEY_TEETH == 7 && PUBLIC_COLUMNS == 9, "the constants fit this comb");
	return (rows & 0x0040201008040201) * 0x0001010101010101 >> 48 & 0x7f;
}

/* Sets the terms of one scalar, from position `first` in each column. */
static inline void recode(struct public_sum *sum, int first, const struct addend *comb, int teeth,
			  const uint8_t scalar[SCALAR_SIZE])
{
	struct scalar k = scalar_signed_bits(scalar, KEY_TABLES * TABLE_BITS);
	/* A table of G has the rows of two tables of a key. */
	int span = teeth / KEY_TEETH;

	for (int table = 0; table < KEY_TABLES / span; table++) {
		const struct addend *entries = comb + table * COMB_ENTRIES(teeth);

		for (int column = 0; column < PUBLIC_COLUMNS; column++) {
			int n = (PUBLIC_COLUMNS - 1 - column) * COLUMN_TERMS + first + table;
			uint32_t bits = 0;

			for (int i = 0; i < span; i++) {
				uint64_t rows = scalar_bits(&k, (table * span + i) * TABLE_BITS);

				bits |= column_bits(rows >> column) << i * KEY_TEETH;
			}
			sum->term[n] = &entries[comb_entry(bits, teeth, &sum->negative[n])];
		}
	}
}

static void multiply(uint8_t *encoded, const uint8_t *s, const uint8_t *e,
		     struct sigtel_fourq_key *const *keys, size_t count)
{
	static const struct addend identity = {.sum = {1, 0}, .difference = {1, 0}};
	struct public_sum sums[BATCH];
	struct point points[BATCH];
	const struct addend *combs[BATCH];

	for (size_t i = 0; i < count; i++) {
		combs[i] = comb_of(keys[i]);
		if (combs[i] != NULL) {
			recode(&sums[i], 0, combs[i], KEY_TEETH, e + i * SCALAR_SIZE);
		} else {
			for (int n = 0; n < PUBLIC_TERMS; n++) {
				sums[i].term[n] = &identity;
				sums[i].negative[n] = 0;
			}
		}
		recode(&sums[i], KEY_TABLES, base_comb, BASE_TEETH, s + i * SCALAR_SIZE);
	}
	fourq_path()->add_public(points, sums, count);
	for (size_t i = 0; i < count; i++) {
		if (combs[i] == NULL) {
			struct point rest;

			fourq_multiply(&rest, e + i * SCALAR_SIZE, &keys[i]->point);
			fourq_add(&points[i], &rest);
		}
	}
	fourq_encode_points(encoded, points, count);
}

void sigtel_fourq_mul_double(uint8_t *encoded, const uint8_t *s, const uint8_t *e,
			     struct sigtel_fourq_key *const *keys, size_t count)
{
	pthread_once(&base_once, build_base_comb);
	for (size_t i = 0; i < count; i += BATCH) {
		multiply(encoded + i * ENCODED_SIZE, s + i * SCALAR_SIZE, e + i * SCALAR_SIZE,
			 keys + i, count - i < BATCH ? count - i : BATCH);
	}
}
