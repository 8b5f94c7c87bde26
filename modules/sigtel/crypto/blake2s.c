/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/blake2s.h"

#define BLOCK_SIZE 64
#define ROUNDS     10

/* Parameter block, word 0: a 32-byte digest, no key, fanout 1, depth 1. */
#define PARAMETERS 0x01010020UL

static const uint32_t iv[8] = {
	0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
	0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19,
};

static const uint8_t sigma[ROUNDS][16] = {
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	{14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
	{11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
	{7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
	{9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
	{2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
	{12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
	{13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
	{6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
	{10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

struct state {
	uint32_t h[8];
	uint32_t v[16];
	uint32_t m[16];
	uint8_t block[BLOCK_SIZE];
};

static inline uint32_t rotate_right(uint32_t word, unsigned int bits)
{
	return word >> bits | word << (32 - bits);
}

static inline void mix(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d, uint32_t x, uint32_t y)
{
	*a += *b + x;
	*d = rotate_right(*d ^ *a, 16);
	*c += *d;
	*b = rotate_right(*b ^ *c, 12);
	*a += *b + y;
	*d = rotate_right(*d ^ *a, 8);
	*c += *d;
	*b = rotate_right(*b ^ *c, 7);
}

static void compress(struct state *state, uint32_t count, bool last)
{
	uint32_t *v = state->v;
	uint32_t *m = state->m;

	for (size_t i = 0; i < 16; i++) {
		m[i] = sigtel_load32(&state->block[4 * i]);
	}
	memcpy(v, state->h, sizeof(state->h));
	memcpy(v + 8, iv, sizeof(iv));
	v[12] ^= count;
	v[14] ^= last ? UINT32_MAX : 0;
	for (size_t round = 0; round < ROUNDS; round++) {
		const uint8_t *s = sigma[round];

		mix(&v[0], &v[4], &v[8], &v[12], m[s[0]], m[s[1]]);
		mix(&v[1], &v[5], &v[9], &v[13], m[s[2]], m[s[3]]);
		mix(&v[2], &v[6], &v[10], &v[14], m[s[4]], m[s[5]]);
		mix(&v[3], &v[7], &v[11], &v[15], m[s[6]], m[s[7]]);
		mix(&v[0], &v[5], &v[10], &v[15], m[s[8]], m[s[9]]);
		mix(&v[1], &v[6], &v[11], &v[12], m[s[10]], m[s[11]]);
		mix(&v[2], &v[7], &v[8], &v[13], m[s[12]], m[s[13]]);
		mix(&v[3], &v[4], &v[9], &v[14], m[s[14]], m[s[15]]);
	}
	for (size_t i = 0; i < 8; i++) {
		state->h[i] ^= v[i] ^ v[i + 8];
	}
}

/* Moves up to room bytes of the input to block, and returns how many. */
static size_t take(uint8_t *block, size_t room, const uint8_t **input, size_t *size)
{
	size_t count = *size < room ? *size : room;

	if (count > 0) {
		memcpy(block, *input, count);
		*input += count;
		*size -= count;
	}
	return count;
}

void sigtel_hash(uint8_t out[SIGTEL_HASH_SIZE], const struct sigtel_domain *domain,
		 const uint8_t *prefix, size_t prefix_size, const uint8_t *data, size_t data_size)
{
	struct state state;
	uint32_t count = 0;
	bool last;

	memcpy(state.h, iv, sizeof(iv));
	state.h[0] ^= PARAMETERS;
	for (size_t i = 0; i < 4; i++) {
		state.h[4 + i] ^= sigtel_load32((const uint8_t *)domain + 4 * i);
	}
	do {
		size_t used = take(state.block, BLOCK_SIZE, &prefix, &prefix_size);

		used += take(state.block + used, BLOCK_SIZE - used, &data, &data_size);
		memset(state.block + used, 0, BLOCK_SIZE - used);
		count += (uint32_t)used;
		last = prefix_size == 0 && data_size == 0;
		compress(&state, count, last);
	} while (!last);
	for (size_t i = 0; i < 8; i++) {
		sigtel_store32(&out[4 * i], state.h[i]);
	}
	sigtel_wipe(&state, sizeof(state));
}
