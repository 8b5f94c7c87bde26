/* SPDX-License-Identifier: Apache-2.0 */

#include "schemes/wots/lmots.h"

#define D_PBLC 0x8080
#define D_MESG 0x8181

/* I || u32str(q) || u16str(tag) */
static void write_prefix(uint8_t out[SIGTEL_SHA256_PREFIX_SIZE], const struct sigtel_lmots *key,
			 uint16_t tag)
{
	memcpy(out, &key->id, sizeof(key->id));
	sigtel_store32(out + 16, 0);
	out[20] = (uint8_t)(tag >> 8);
	out[21] = (uint8_t)tag;
}

int sigtel_lmots_walk(uint8_t node[SIGTEL_LMOTS_N], const struct sigtel_lmots *key, uint8_t chain,
		      uint8_t from, uint8_t to)
{
	uint8_t prefix[SIGTEL_SHA256_PREFIX_SIZE];

	if (from == to) {
		return 0;
	}
	write_prefix(prefix, key, chain);
	return sigtel_sha256_walk(node, prefix, from, to);
}

int sigtel_lmots_public_key(uint8_t out[SIGTEL_LMOTS_N], const struct sigtel_lmots *key,
			    const uint8_t *ends)
{
	uint8_t prefix[SIGTEL_SHA256_PREFIX_SIZE];

	write_prefix(prefix, key, D_PBLC);
	return sigtel_sha256(out, prefix, sizeof(prefix), ends,
			     (size_t)sigtel_lmots_chains(key->w) * SIGTEL_LMOTS_N);
}

/* The RFC's coef(). */
static uint8_t digit(const uint8_t *bytes, uint8_t i, uint8_t w)
{
	if (w == 8) {
		return bytes[i];
	}
	return i % 2 == 0 ? bytes[i / 2] >> 4 : bytes[i / 2] & 15;
}

int sigtel_lmots_digits(uint8_t digits[SIGTEL_LMOTS_CHAINS_MAX], const struct sigtel_lmots *key,
			const uint8_t randomiser[SIGTEL_LMOTS_N],
			const struct sigtel_domain *header, const uint8_t next_key[SIGTEL_LMOTS_N],
			const uint8_t *record, size_t size)
{
	struct {
		uint8_t prefix[SIGTEL_SHA256_PREFIX_SIZE];
		uint8_t randomiser[SIGTEL_LMOTS_N];
		struct sigtel_domain header;
		uint8_t next_key[SIGTEL_LMOTS_N];
	} head;
	uint8_t hash[SIGTEL_LMOTS_N + 2];
	uint8_t w = key->w;
	uint16_t checksum = 0;

	write_prefix(head.prefix, key, D_MESG);
	memcpy(head.randomiser, randomiser, SIGTEL_LMOTS_N);
	head.header = *header;
	memcpy(head.next_key, next_key, SIGTEL_LMOTS_N);

	int result = sigtel_sha256(hash, (const uint8_t *)&head, sizeof(head), record, size);

	if (result != 0) {
		return result;
	}
	/* Section 4.4: the checksum's digits stand at the left of 16 bits. */
	for (uint8_t i = 0; i < (uint8_t)(8 * SIGTEL_LMOTS_N / w); i++) {
		checksum += sigtel_lmots_end(w) - digit(hash, i, w);
	}
	checksum <<= 8 - w;
	hash[SIGTEL_LMOTS_N] = (uint8_t)(checksum >> 8);
	hash[SIGTEL_LMOTS_N + 1] = (uint8_t)checksum;
	for (uint8_t i = 0; i < sigtel_lmots_chains(w); i++) {
		digits[i] = digit(hash, i, w);
	}
	return 0;
}
