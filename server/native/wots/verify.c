/* SPDX-License-Identifier: Apache-2.0 */

#include "wots/api.h"

#include "schemes/wots/keys.h"

int sigtel_wots_anchor_key(uint8_t out[32], const uint8_t *device_key, uint16_t anchor)
{
	uint8_t ends[SIGTEL_LMOTS_CHAINS_MAX][SIGTEL_LMOTS_N];
	struct sigtel_wots_key key;
	int result = 0;

	sigtel_wots_derive(&key, (const struct sigtel_key *)device_key, SIGTEL_WOTS_ANCHOR, anchor,
			   0);
	for (uint8_t chain = 0; chain < sigtel_lmots_chains(key.lmots.w) && result == 0; chain++) {
		result = sigtel_wots_node(ends[chain], &key, NULL, chain,
					  sigtel_lmots_end(key.lmots.w));
	}
	if (result == 0) {
		result = sigtel_lmots_public_key(out, &key.lmots, (const uint8_t *)ends);
	}
	sigtel_wipe(&key, sizeof(key));
	return result;
}

/* RFC 8554, algorithms 4a and 4b. */
bool sigtel_wots_verify(const uint8_t *device_key, const uint8_t public_key[32], uint32_t index,
			const uint8_t *record, size_t size, const uint8_t *signature)
{
	const struct sigtel_key *device = (const struct sigtel_key *)device_key;
	const struct sigtel_wots_signature *head = (const struct sigtel_wots_signature *)signature;
	const uint8_t type[4] = {0, 0, 0, sigtel_lmots_type(device->params[0])};
	uint16_t anchor = sigtel_load16(head->anchor);
	uint8_t ends[SIGTEL_LMOTS_CHAINS_MAX][SIGTEL_LMOTS_N];
	uint8_t digits[SIGTEL_LMOTS_CHAINS_MAX];
	uint8_t candidate[SIGTEL_LMOTS_N];
	struct sigtel_domain header;
	struct sigtel_lmots key;

	sigtel_wots_name(&key, device, head->kind, anchor, index);
	sigtel_wots_domain(&header, device, SIGTEL_WOTS_MESSAGE, anchor, index);
	if (memcmp(head->type, type, sizeof(type)) != 0 ||
	    sigtel_lmots_digits(digits, &key, head->randomiser, &header, head->next_key, record,
				size) != 0) {
		return false;
	}
	memcpy(ends, head + 1, (size_t)sigtel_lmots_chains(key.w) * SIGTEL_LMOTS_N);
	for (uint8_t chain = 0; chain < sigtel_lmots_chains(key.w); chain++) {
		if (sigtel_lmots_walk(ends[chain], &key, chain, digits[chain],
				      sigtel_lmots_end(key.w)) != 0) {
			return false;
		}
	}
	return sigtel_lmots_public_key(candidate, &key, (const uint8_t *)ends) == 0 &&
	       sigtel_equal(candidate, public_key, sizeof(candidate));
}
