/* SPDX-License-Identifier: Apache-2.0 */

#include "hors/images.h"

#include "crypto/blake2s.h"
#include "schemes/hors/subset.h"

#define LANES 8

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define HAVE_AVX2
#define AVX2 __attribute__((target("avx2")))

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

static AVX2 inline lanes rotate_bytes(lanes words, int low)
{
	const __m256i each_word = _mm256_set_epi32(0x0C0C0C0C, 0x08080808, 0x04040404, 0,
						   0x0C0C0C0C, 0x08080808, 0x04040404, 0);

	return (lanes)_mm256_shuffle_epi8((__m256i)words,
					  _mm256_add_epi8(each_word, _mm256_set1_epi32(low)));
}

/* BLAKE2s's G. The message is 8 words, and the other 8 of its block are zero. */
static AVX2 inline void mix(lanes v[16], int a, int b, int c, int d, const lanes m[8], int x, int y)
{
	v[a] += x < 8 ? v[b] + m[x] : v[b];
	v[d] = rotate_bytes(v[d] ^ v[a], 0x01000302);
	v[c] += v[d];
	v[b] ^= v[c];
	v[b] = v[b] >> 12 | v[b] << 20;
	v[a] += y < 8 ? v[b] + m[y] : v[b];
	v[d] = rotate_bytes(v[d] ^ v[a], 0x00030201);
	v[c] += v[d];
	v[b] ^= v[c];
	v[b] = v[b] >> 7 | v[b] << 25;
}

/* RFC 7693's message schedule: an entry is a round, and a hexadecimal digit names a word. */
static const uint64_t schedule[] = {
	0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
	0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
	0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0,
};

/* sigtel_hors_images() for exactly 8 secrets, one in each lane. */
static AVX2 void images_avx2(uint8_t *images, const uint8_t *secrets,
			     const struct sigtel_domain *domain, uint32_t base,
			     const uint16_t *places)
{
	static const uint32_t iv[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
				       0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
	const lanes place = (lanes)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)places));
	const lanes zero = {0};
	lanes h[8];
	lanes m[8];
	lanes v[16];

	for (size_t word = 0; word < 8; word++) {
		h[word] = zero + iv[word];
		v[8 + word] = h[word];
		for (size_t lane = 0; lane < LANES; lane++) {
			m[word][lane] =
				sigtel_load32(secrets + SIGTEL_SECRET_SIZE * lane + 4 * word);
		}
	}
	h[0] ^= 0x01010000 | SIGTEL_HASH_SIZE;
	h[4] ^= place % SIGTEL_HORS_T | (uint32_t)domain->purpose << 16 |
		(uint32_t)domain->scheme << 24;
	h[5] ^= place / SIGTEL_HORS_T + base;
	h[6] ^= sigtel_load32(domain->key_id);
	h[7] ^= sigtel_load32(domain->key_id + 4);
	memcpy(v, h, sizeof(h));
	v[12] ^= SIGTEL_SECRET_SIZE;
	v[14] = ~v[14];
#pragma GCC unroll 80
	for (int step = 0; step < 80; step++) {
		const int pair = (int)(schedule[step / 8] >> (56 - 8 * (step % 8)) & 0xFF);
		const int column = step % 4;
		const int slant = step / 4 % 2;

		mix(v, column, 4 + (column + slant) % 4, 8 + (column + 2 * slant) % 4,
		    12 + (column + 3 * slant) % 4, m, pair >> 4, pair & 15);
	}
	for (size_t word = 0; word < 8; word++) {
		h[word] ^= v[word] ^ v[8 + word];
		for (size_t lane = 0; lane < LANES; lane++) {
			uint32_t value = h[word][lane];

			memcpy(images + SIGTEL_HASH_SIZE * lane + 4 * word, &value, sizeof(value));
		}
	}
	sigtel_wipe(m, sizeof(m));
}
#endif

void sigtel_hors_images(uint8_t *images, const uint8_t *secrets, const struct sigtel_key *key,
			uint32_t base, const uint16_t *places, size_t count, bool portable)
{
	struct sigtel_domain domain;
	size_t i = 0;

	sigtel_domain_init(&domain, key, SIGTEL_HORS_PURPOSE_PUBLIC, 0);
#ifdef HAVE_AVX2
	for (; !portable && __builtin_cpu_supports("avx2") && i + LANES <= count; i += LANES) {
		images_avx2(images + SIGTEL_HASH_SIZE * i, secrets + SIGTEL_SECRET_SIZE * i,
			    &domain, base, places + i);
	}
#else
	(void)portable;
#endif
	for (; i < count; i++) {
		sigtel_store16(domain.position, places[i] % SIGTEL_HORS_T);
		sigtel_store32(domain.index, base + places[i] / SIGTEL_HORS_T);
		sigtel_hash(images + SIGTEL_HASH_SIZE * i, &domain,
			    secrets + SIGTEL_SECRET_SIZE * i, SIGTEL_SECRET_SIZE, NULL, 0);
	}
}
