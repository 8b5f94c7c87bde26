/* SPDX-License-Identifier: Apache-2.0 */

/* Portable SHA-256 (FIPS 180-4). */

#include "schemes/wots/sha256.h"

#ifndef SIGTEL_WOTS_PSA

#include <string.h>

#include "crypto/bytes.h"

#define BLOCK_SIZE 64

static const uint32_t initial[8] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

static const uint32_t round_constants[64] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

static uint32_t load_be(const uint8_t in[4])
{
	return (uint32_t)in[0] << 24 | (uint32_t)in[1] << 16 | (uint32_t)in[2] << 8 | in[3];
}

static void store_state(uint8_t out[SIGTEL_SHA256_SIZE], const uint32_t state[8])
{
	for (uint8_t i = 0; i < 8; i++, out += 4) {
		out[0] = (uint8_t)(state[i] >> 24);
		out[1] = (uint8_t)(state[i] >> 16);
		out[2] = (uint8_t)(state[i] >> 8);
		out[3] = (uint8_t)state[i];
	}
}

#define ROTATE(x, bits) ((x) >> (bits) | (x) << (32 - (bits)) % 32)

#ifdef __AVR__
/* avr-gcc rotates well by whole bytes and by one bit, and turns anything else into two loops. */
__attribute__((always_inline)) static inline uint32_t rotate(uint32_t x, uint8_t bits)
{
	int8_t rest = (int8_t)((bits + 3) % 8 - 3);

	x = ROTATE(x, (bits - rest) % 32);
	x = rest >= 1 ? ROTATE(x, 1) : rest <= -1 ? ROTATE(x, 31) : x;
	x = rest >= 2 ? ROTATE(x, 1) : rest <= -2 ? ROTATE(x, 31) : x;
	x = rest >= 3 ? ROTATE(x, 1) : rest <= -3 ? ROTATE(x, 31) : x;
	return rest >= 4 ? ROTATE(x, 1) : x;
}
#else
static inline uint32_t rotate(uint32_t x, uint8_t bits)
{
	return ROTATE(x, bits);
}
#endif

/* Round t + i, with the working variables renamed instead of moved. */
#define ROUND(a, b, c, d, e, f, g, h, i)                                                           \
	do {                                                                                       \
		(h) += rotate((e) ^ rotate(e, 5) ^ rotate(e, 19), 6) +                             \
		       ((g) ^ ((e) & ((f) ^ (g)))) + round_constants[t + (i)] + w[t + (i)];        \
		(d) += (h);                                                                        \
		(h) += rotate((a) ^ rotate(a, 11) ^ rotate(a, 20), 2) +                            \
		       ((b) ^ (((a) ^ (b)) & ((b) ^ (c))));                                        \
	} while (0)

/* The block is w[0..15], and stays there. The output may be the input. */
static void compress(uint32_t out[8], const uint32_t in[8], uint32_t w[64])
{
	uint32_t a = in[0], b = in[1], c = in[2], d = in[3];
	uint32_t e = in[4], f = in[5], g = in[6], h = in[7];

	for (uint32_t *x = w; x < w + 48; x++) {
		x[16] = x[0] + (rotate(x[1], 7) ^ rotate(x[1], 18) ^ x[1] >> 3) + x[9] +
			(rotate(x[14], 17) ^ rotate(x[14], 19) ^ x[14] >> 10);
	}
	for (size_t t = 0; t < 64; t += 8) {
		ROUND(a, b, c, d, e, f, g, h, 0);
		ROUND(h, a, b, c, d, e, f, g, 1);
		ROUND(g, h, a, b, c, d, e, f, 2);
		ROUND(f, g, h, a, b, c, d, e, 3);
		ROUND(e, f, g, h, a, b, c, d, 4);
		ROUND(d, e, f, g, h, a, b, c, 5);
		ROUND(c, d, e, f, g, h, a, b, 6);
		ROUND(b, c, d, e, f, g, h, a, 7);
	}
	out[0] = in[0] + a;
	out[1] = in[1] + b;
	out[2] = in[2] + c;
	out[3] = in[3] + d;
	out[4] = in[4] + e;
	out[5] = in[5] + f;
	out[6] = in[6] + g;
	out[7] = in[7] + h;
}

struct hash {
	uint32_t state[8];
	uint8_t block[BLOCK_SIZE];
	size_t used;
};

static void absorb(struct hash *hash, const uint8_t *data, size_t size)
{
	while (size > 0) {
		size_t count = size < BLOCK_SIZE - hash->used ? size : BLOCK_SIZE - hash->used;
		const uint8_t *block = data;

		if (count < BLOCK_SIZE) {
			memcpy(hash->block + hash->used, data, count);
			block = hash->block;
		}
		data += count;
		size -= count;
		hash->used = (hash->used + count) % BLOCK_SIZE;
		if (hash->used == 0) {
			uint32_t w[64];

			for (size_t i = 0; i < 16; i++) {
				w[i] = load_be(block + 4 * i);
			}
			compress(hash->state, hash->state, w);
		}
	}
}

int sigtel_sha256_init(void)
{
	return 0;
}

int sigtel_sha256(uint8_t out[SIGTEL_SHA256_SIZE], const uint8_t *head, size_t head_size,
		  const uint8_t *data, size_t data_size)
{
	struct hash hash = {.used = 0};
	uint8_t padding[BLOCK_SIZE + 8] = {0x80};
	/* Frames are far below the 512 MB at which this would wrap. */
	uint32_t bits = ((uint32_t)head_size + (uint32_t)data_size) * 8;

	memcpy(hash.state, initial, sizeof(initial));
	absorb(&hash, head, head_size);
	absorb(&hash, data, data_size);

	size_t padding_size = 9 + (2 * BLOCK_SIZE - 9 - hash.used) % BLOCK_SIZE;

	for (size_t i = 1; i <= 4; i++, bits >>= 8) {
		padding[padding_size - i] = (uint8_t)bits;
	}
	absorb(&hash, padding, padding_size);
	store_state(out, hash.state);
	return 0;
}

/* A step hashes 55 bytes, which is one block with its padding, so the node can stay in words. */
int sigtel_sha256_walk(uint8_t node[SIGTEL_SHA256_SIZE],
		       const uint8_t prefix[SIGTEL_SHA256_PREFIX_SIZE], uint8_t from, uint8_t to)
{
	uint32_t w[64];
	uint32_t state[8];
	uint32_t prefix_end = (uint32_t)prefix[20] << 24 | (uint32_t)prefix[21] << 16;

	for (size_t i = 0; i < 5; i++) {
		w[i] = load_be(prefix + 4 * i);
	}
	for (size_t i = 0; i < 8; i++) {
		state[i] = load_be(node + 4 * i);
	}
	w[14] = 0;
	w[15] = 55 * 8;
	for (uint8_t j = from; j < to; j++) {
		w[5] = prefix_end | (uint32_t)j << 8 | state[0] >> 24;
		for (size_t i = 0; i < 7; i++) {
			w[6 + i] = state[i] << 8 | state[i + 1] >> 24;
		}
		w[13] = state[7] << 8 | 0x80;
		compress(state, initial, w);
	}
	store_state(node, state);
	sigtel_wipe(w, sizeof(w));
	sigtel_wipe(state, sizeof(state));
	return 0;
}

#endif /* SIGTEL_WOTS_PSA */
