/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The sectors of the state region. The live one holds, in order: its header twice, a chained
 * scheme's checkpoint, and the journal. docs/storage.md specifies them.
 */

#ifndef SIGTEL_STORE_SECTOR_H_
#define SIGTEL_STORE_SECTOR_H_

#include <sigtel/signer.h>

#define SIGTEL_COUNTERS_SIZE 20

static inline const struct sigtel_chain_ops *sigtel_chain_of(const struct sigtel_config *config)
{
#ifdef SIGTEL_UNORDERED_ONLY
	(void)config;
	return NULL;
#else
	return config->scheme->chain;
#endif
}

void sigtel_counters_pack(uint8_t out[SIGTEL_COUNTERS_SIZE],
			  const struct sigtel_counters *counters);

void sigtel_counters_unpack(struct sigtel_counters *counters,
			    const uint8_t in[SIGTEL_COUNTERS_SIZE]);

/* The flash offset of a sector. */
uint32_t sigtel_sector_offset(const struct sigtel_config *config, uint16_t sector);

/* Where in a sector its journal starts. */
uint32_t sigtel_sector_journal(const struct sigtel_config *config);

/*
 * Finds the live sector and loads its header. The cursor is left 0 if a copy is damaged.
 * The frontier is the checkpoint's, or 0 if the sector has none.
 * Returns 0, SIGTEL_ENOKEY, SIGTEL_ECORRUPT or SIGTEL_ELAYOUT.
 */
int sigtel_sector_load(struct sigtel_store *store, uint32_t *frontier,
		       const struct sigtel_config *config);

/* Reads the live sector's checkpoint into the context and the digest. False if it is damaged. */
bool sigtel_sector_load_checkpoint(struct sigtel_store *store, const struct sigtel_config *config);

/* Makes the next sector the live one. A frontier of 0 writes no checkpoint. */
int sigtel_sector_open(struct sigtel_store *store, const struct sigtel_config *config,
		       uint32_t frontier);

/* Erases all that is left in the other sectors, so that no older state can come back. */
int sigtel_sector_isolate(struct sigtel_store *store, const struct sigtel_config *config);

/* Whether a key id appears anywhere in the region, in a header or in the remains of one. */
bool sigtel_sector_mentions(const struct sigtel_config *config,
			    const uint8_t id[SIGTEL_KEY_ID_SIZE]);

#endif /* SIGTEL_STORE_SECTOR_H_ */
