/* SPDX-License-Identifier: Apache-2.0 */

/* The host keeps no ESEM2 table. It computes an entry when the signer reads it. */

#include <sigtel/schemes/esem2.h>

int sigtel_esem2_read(uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE], const struct sigtel_key *key,
		      uint16_t number)
{
	sigtel_esem2_derive(entry, key, number);
	return SIGTEL_OK;
}

int sigtel_esem2_write(const struct sigtel_key *key, uint16_t entries)
{
	(void)key;
	(void)entries;
	return SIGTEL_OK;
}
