/* SPDX-License-Identifier: Apache-2.0 */

/* ESEM2: a share is 40 of 128 entries of a stored table, read at secret addresses. */

#include <sigtel/schemes/esem2.h>

#include "schemes/esem/shared.h"

#define SCHEME_ID 4

#define PICKS 40

void sigtel_esem2_derive(uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE], const struct sigtel_key *key,
			 uint16_t number)
{
	uint8_t z[SIGTEL_PRF_SIZE];
	uint8_t block[SIGTEL_PRF_SIZE];

	sigtel_esem_party_secret(z, key, (uint8_t)(number / SIGTEL_ESEM2_ENTRIES));
	sigtel_esem_entry(block, key, z, number % SIGTEL_ESEM2_ENTRIES);
	memcpy(entry, block, SIGTEL_ESEM2_ENTRY_SIZE);
	sigtel_wipe(z, sizeof(z));
	sigtel_wipe(block, sizeof(block));
}

/* Whether every stored byte is what the key derives. */
static bool check_table(struct sigtel_esem2 *esem2, uint16_t entries)
{
	const struct sigtel_esem *esem = &esem2->esem;
	uint8_t expected[SIGTEL_PRF_SIZE];
	uint8_t stored[SIGTEL_ESEM2_ENTRY_SIZE];
	bool intact = true;

	for (uint16_t number = 0; number < entries && intact; number++) {
		sigtel_esem_entry(expected, esem->key,
				  esem->parties[number / SIGTEL_ESEM2_ENTRIES].z,
				  number % SIGTEL_ESEM2_ENTRIES);
		esem2->marks[number] = expected[0];
		intact = sigtel_esem2_read(stored, esem->key, number) == 0 &&
			 sigtel_equal(stored, expected, sizeof(stored));
	}
	sigtel_wipe(expected, sizeof(expected));
	sigtel_wipe(stored, sizeof(stored));
	return intact;
}

static int esem2_open(void *context, const struct sigtel_key *key)
{
	uint16_t entries = (uint16_t)(sigtel_esem_parties(key) * SIGTEL_ESEM2_ENTRIES);
	int result = sigtel_esem_open(context, key);

	if (result != SIGTEL_OK || check_table(context, entries)) {
		return result;
	}
	if (sigtel_esem2_write(key, entries) == 0 && check_table(context, entries)) {
		return SIGTEL_OK;
	}
	sigtel_wipe(context, sizeof(struct sigtel_esem2));
	return SIGTEL_ETABLE;
}

/* A table that was erased or replaced since the check would make r known, and r gives y away. */
static int add_share(const void *context, struct sigtel_scalar_sum *r, uint8_t party,
		     const uint8_t draw[SIGTEL_PRF_SIZE])
{
	const struct sigtel_esem2 *esem2 = context;
	const struct sigtel_key *key = esem2->esem.key;
	uint16_t first = (uint16_t)(party * SIGTEL_ESEM2_ENTRIES);
	uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE];
	uint8_t changed = 0;

	for (uint8_t i = 0; i < PICKS; i++) {
		uint16_t number = first + draw[i] % SIGTEL_ESEM2_ENTRIES;

		if (sigtel_esem2_read(entry, key, number) != 0) {
			changed = 1;
			break;
		}
		changed |= entry[0] ^ esem2->marks[number];
		sigtel_scalar_add(r, entry);
	}
	sigtel_wipe(entry, sizeof(entry));
	return changed == 0 ? SIGTEL_OK : SIGTEL_ETABLE;
}

static int esem2_sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	return sigtel_esem_sign(context, signature, message, add_share);
}

const struct sigtel_scheme sigtel_scheme_esem2 = {
	.id = SCHEME_ID,
	.signature_max = SIGTEL_ESEM2_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_esem2),
	.open = esem2_open,
	.sign = esem2_sign,
};
