/* SPDX-License-Identifier: Apache-2.0 */

#include "schemes/mum_hors/bitmap.h"

#include <string.h>

#define ROW_SIZE     (SIGTEL_HORS_T / 8)
#define FIRST_RECENT ((SIGTEL_BITMAP_SPAN - SIGTEL_MUM_HORS_RECENT_ROWS) * (uint16_t)SIGTEL_HORS_T)

static uint8_t count_bits(uint8_t byte)
{
	static const uint8_t in_nibble[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

	return (uint8_t)(in_nibble[byte & 15] + in_nibble[byte >> 4]);
}

/* The bit number of a byte's set bit that has this many set bits below it. */
static uint8_t find_bit(uint8_t byte, uint8_t below)
{
	for (; below > 0; below--) {
		byte &= (uint8_t)(byte - 1);
	}
	return count_bits((uint8_t)(~byte & (byte - 1)));
}

/* Makes every recent row one older, and loads the frontier's. */
static void load_row(struct sigtel_mum_hors_bitmap *bitmap)
{
	const size_t kept = sizeof(bitmap->recent) - ROW_SIZE;
	uint16_t unused = bitmap->older_count;

	memmove(bitmap->recent, bitmap->recent + ROW_SIZE, kept);
	memset(bitmap->recent + kept, 0xFF, ROW_SIZE);
	for (size_t i = 0; i < sizeof(bitmap->recent); i++) {
		unused += count_bits(bitmap->recent[i]);
	}
	sigtel_store16(bitmap->unused, unused);
	sigtel_store16(bitmap->frontier, (uint16_t)(sigtel_load16(bitmap->frontier) + 1U));
}

/* Renumbers the list for the next row, and adds to it the row that stops being recent. */
static void age(struct sigtel_mum_hors_bitmap *bitmap)
{
	uint8_t count = 0;

	for (uint8_t i = 0; i < bitmap->older_count; i++) {
		uint16_t place = sigtel_load16(bitmap->older[i]);

		if (place >= SIGTEL_HORS_T) {
			sigtel_store16(bitmap->older[count++], place - SIGTEL_HORS_T);
		}
	}
	for (uint8_t i = 0; i < ROW_SIZE; i++) {
		uint8_t byte = bitmap->recent[i];

		for (; byte != 0 && count < SIGTEL_MUM_HORS_OLDER_MAX;
		     byte &= (uint8_t)(byte - 1)) {
			sigtel_store16(bitmap->older[count++],
				       FIRST_RECENT - SIGTEL_HORS_T + 8U * i + find_bit(byte, 0));
		}
	}
	bitmap->older_count = count;
}

static uint8_t older_row(const struct sigtel_mum_hors_bitmap *bitmap, uint8_t i)
{
	return (uint8_t)(sigtel_load16(bitmap->older[i]) / SIGTEL_HORS_T);
}

/* BITMAP_EXTEND_MATRIX, steps 3 to 5. An empty row has no entry, so it needs no cleaning up. */
static void keep_threshold(struct sigtel_mum_hors_bitmap *bitmap, uint8_t threshold)
{
	const uint8_t count = bitmap->older_count;
	uint8_t held = SIGTEL_MUM_HORS_RECENT_ROWS;
	uint8_t fewest = UINT8_MAX;
	uint8_t fewest_at = 0;

	for (uint8_t start = 0, end = 0; start < count; start = end) {
		while (end < count && older_row(bitmap, end) == older_row(bitmap, start)) {
			end++;
		}
		if (end - start < fewest) {
			fewest = end - start;
			fewest_at = start;
		}
		held++;
	}
	if (held > threshold) {
		uint8_t *row = (uint8_t *)bitmap->older + fewest_at * sizeof(bitmap->older[0]);

		bitmap->older_count = count - fewest;
		memmove(row, row + fewest * sizeof(bitmap->older[0]),
			(bitmap->older_count - fewest_at) * sizeof(bitmap->older[0]));
	}
}

bool sigtel_bitmap_consistent(const struct sigtel_mum_hors_bitmap *bitmap)
{
	int32_t unused = bitmap->older_count;

	for (size_t i = 0; i < sizeof(bitmap->recent); i += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, bitmap->recent + i, sizeof(word));
		unused += __builtin_popcountll(word);
	}
	return bitmap->older_count <= SIGTEL_MUM_HORS_OLDER_MAX &&
	       unused == (int32_t)sigtel_load16(bitmap->unused);
}

void sigtel_bitmap_start(struct sigtel_mum_hors_bitmap *bitmap, uint16_t row)
{
	memset(bitmap, 0, sizeof(*bitmap));
	sigtel_store16(bitmap->frontier, row);
	load_row(bitmap);
}

/* BITMAP_GET_ROW_COLUMN, for all k ranks in one pass. */
void sigtel_bitmap_locate(uint16_t ranks[SIGTEL_HORS_K],
			  const struct sigtel_mum_hors_bitmap *bitmap)
{
	const uint8_t *next = bitmap->recent;
	/* The unused secrets before the next byte. */
	uint16_t passed = bitmap->older_count;

	for (uint16_t *rank = ranks; rank != ranks + SIGTEL_HORS_K; rank++) {
		const uint16_t wanted = *rank;

		if (wanted < bitmap->older_count) {
			*rank = sigtel_load16(bitmap->older[wanted]);
			continue;
		}
		while (passed <= wanted) {
			passed += count_bits(*next++);
		}

		const uint8_t byte = next[-1];

		*rank = FIRST_RECENT + 8U * (uint16_t)(next - 1 - bitmap->recent) +
			find_bit(byte, (uint8_t)(wanted + count_bits(byte) - passed));
	}
}

/* BITMAP_UNSET_INDICES, then BITMAP_EXTEND_MATRIX. */
void sigtel_bitmap_spend(struct sigtel_mum_hors_bitmap *bitmap,
			 const uint16_t places[SIGTEL_HORS_K], uint16_t rows, uint8_t threshold)
{
	const uint16_t *const end = places + SIGTEL_HORS_K;
	uint8_t count = 0;

	for (uint8_t i = 0; i < bitmap->older_count; i++) {
		uint16_t place = sigtel_load16(bitmap->older[i]);

		if (places != end && place == *places) {
			places++;
		} else {
			sigtel_store16(bitmap->older[count++], place);
		}
	}
	bitmap->older_count = count;
	for (; places != end; places++) {
		uint16_t bit = *places % (SIGTEL_MUM_HORS_RECENT_ROWS * SIGTEL_HORS_T);

		bitmap->recent[bit / 8] &= (uint8_t)~(1U << bit % 8);
	}
	sigtel_store16(bitmap->unused, sigtel_load16(bitmap->unused) - SIGTEL_HORS_K);

	if (!sigtel_bitmap_usable(bitmap) && sigtel_load16(bitmap->frontier) < rows) {
		age(bitmap);
		keep_threshold(bitmap, threshold);
		load_row(bitmap);
	}
}
