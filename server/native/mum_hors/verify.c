/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/blake2s.h"
#include "hors/api.h"
#include "hors/images.h"
#include "mum_hors/api.h"
#include "schemes/hors/subset.h"
#include "schemes/mum_hors/bitmap.h"

_Static_assert(sizeof(struct sigtel_mum_hors_bitmap) ==
		       sizeof(((struct sigtel_mum_hors_state *)NULL)->bitmap),
	       "api.h repeats the size of the bitmap");

static void prepare(struct sigtel_hors *hors, struct sigtel_key *key, const uint8_t key_id[8])
{
	*key = (struct sigtel_key){.scheme = sigtel_scheme_mum_hors.id};
	memcpy(key->id, key_id, sizeof(key->id));
	sigtel_hors_prepare(hors, key);
}

void sigtel_mum_hors_prepare(struct sigtel_mum_hors_view *view)
{
	struct sigtel_key key;
	struct sigtel_hors hors;

	prepare(&hors, &key, view->key_id);
	memcpy(view->pads, hors.pads, sizeof(view->pads));
}

void sigtel_mum_hors_start(uint8_t bitmap[709], uint16_t row)
{
	sigtel_bitmap_start((struct sigtel_mum_hors_bitmap *)bitmap, row);
}

uint8_t sigtel_mum_hors_ranks(uint16_t ranks[25], const uint8_t key_id[8], uint32_t index,
			      const uint8_t digest[32])
{
	struct sigtel_key key;
	struct sigtel_hors hors;

	prepare(&hors, &key, key_id);
	return sigtel_hors_select(ranks, &hors, index, digest);
}

int32_t sigtel_mum_hors_verify(struct sigtel_mum_hors_state *after, const uint8_t *before,
			       const struct sigtel_mum_hors_view *view, uint32_t index,
			       const uint8_t *message, size_t size, const uint8_t *signature)
{
	struct sigtel_mum_hors_bitmap *bitmap = (struct sigtel_mum_hors_bitmap *)after->bitmap;
	struct sigtel_key key = {.scheme = sigtel_scheme_mum_hors.id};
	struct sigtel_hors hors = {.key = &key};
	struct sigtel_domain domain;
	uint16_t places[SIGTEL_HORS_K];
	const uint8_t *expected[SIGTEL_HORS_K];
	uint8_t images[SIGTEL_HORS_K][SIGTEL_HASH_SIZE];

	memcpy(after, before, sizeof(*after));
	if (!sigtel_bitmap_consistent(bitmap)) {
		return SIGTEL_HORS_DAMAGED_STATE;
	}
	if (!sigtel_bitmap_usable(bitmap)) {
		return SIGTEL_HORS_NO_WINDOW;
	}
	memcpy(key.id, view->key_id, sizeof(key.id));
	memcpy(hors.pads, view->pads, sizeof(hors.pads));
	sigtel_domain_init(&domain, &key, SIGTEL_HORS_PURPOSE_DIGEST, index);
	sigtel_hash(after->head, &domain, after->head, sizeof(after->head), message, size);
	if (sigtel_hors_select(places, &hors, index, after->head) != signature[0]) {
		return SIGTEL_HORS_WRONG_COUNTER;
	}
	sigtel_bitmap_locate(places, bitmap);

	const uint32_t base = sigtel_bitmap_base(bitmap);

	for (size_t i = 0; i < SIGTEL_HORS_K; i++) {
		const uint16_t row = (uint16_t)(base + places[i] / SIGTEL_HORS_T);
		const size_t slot = row % SIGTEL_BITMAP_SPAN;

		if (view->rows[slot] == NULL || view->row_numbers[slot] != row) {
			return row;
		}
		expected[i] = view->rows[slot] + SIGTEL_HASH_SIZE * (places[i] % SIGTEL_HORS_T);
		__builtin_prefetch(expected[i]);
	}
	sigtel_hors_images((uint8_t *)images, signature + 1, &key, base, places, SIGTEL_HORS_K,
			   false);
	for (size_t i = 0; i < SIGTEL_HORS_K; i++) {
		if (memcmp(images[i], expected[i], SIGTEL_HASH_SIZE) != 0) {
			return SIGTEL_HORS_WRONG_SECRET;
		}
	}
	sigtel_bitmap_spend(bitmap, places, view->row_count, view->threshold);
	return SIGTEL_HORS_VALID;
}
