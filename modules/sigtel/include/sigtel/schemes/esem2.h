/* SPDX-License-Identifier: Apache-2.0 */

/**
 * @file
 * @brief The ESEM2 backend. docs/schemes/esem2.md specifies it.
 */

#ifndef SIGTEL_SCHEMES_ESEM2_H_
#define SIGTEL_SCHEMES_ESEM2_H_

#include <sigtel/schemes/esem.h>

#define SIGTEL_ESEM2_SIGNATURE_SIZE SIGTEL_ESEM_SIGNATURE_SIZE

/** The table holds this many entries for each party, one party after another. */
#define SIGTEL_ESEM2_ENTRIES    128
#define SIGTEL_ESEM2_ENTRY_SIZE 32

/** The backend's context. Its fields are private. */
struct sigtel_esem2 {
	struct sigtel_esem esem;
	/* The first byte of each entry, to notice a table that changes after it was checked. */
	uint8_t marks[SIGTEL_ESEM_PARTIES_MAX * SIGTEL_ESEM2_ENTRIES];
};

/** Opening and signing give SIGTEL_ETABLE if the table is missing, damaged or another key's. */
extern const struct sigtel_scheme sigtel_scheme_esem2;

/** Computes entry @p number of the table of @p key. It is secret. */
void sigtel_esem2_derive(uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE], const struct sigtel_key *key,
			 uint16_t number);

/**
 * Supplied by the port: reads entry @p number, which is secret, from where the table is kept.
 *
 * @return 0, or a negative number if the storage failed or ends before the entry.
 */
int sigtel_esem2_read(uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE], const struct sigtel_key *key,
		      uint16_t number);

/**
 * Supplied by the port: called when the stored table is not that of @p key. A port that can write
 * its storage puts the first @p entries results of sigtel_esem2_derive() there.
 *
 * @return 0 if it did, and the table is worth checking again.
 */
int sigtel_esem2_write(const struct sigtel_key *key, uint16_t entries);

#endif /* SIGTEL_SCHEMES_ESEM2_H_ */
