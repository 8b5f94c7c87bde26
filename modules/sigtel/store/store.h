/* SPDX-License-Identifier: Apache-2.0 */

/* The key and its counters, kept so that no power cut or damaged bit takes the mark back. */

#ifndef SIGTEL_STORE_STORE_H_
#define SIGTEL_STORE_STORE_H_

#include "store/sector.h"

/* The mark is the index after the last record, not the end of a reservation. */
#define SIGTEL_FLAG_EXACT     0x01U
/* The digest is that of index mark - 1, and the chain's state is from before it. */
#define SIGTEL_FLAG_COMMITTED 0x02U
/* The chain must restart before it signs again. */
#define SIGTEL_FLAG_BROKEN    0x04U

#define SIGTEL_GROWTH_MAX 15

/* Whether the state region can hold this scheme's state. */
bool sigtel_store_fits(const struct sigtel_config *config);

/* Clears the backend's context and prepares it for a key. */
int sigtel_store_open_backend(const struct sigtel_config *config, const struct sigtel_key *key);

/* Loads the key and the counters, opens the backend and replays its chain. Writes nothing. */
int sigtel_store_mount(struct sigtel_store *store, const struct sigtel_config *config);

/* Makes the counters and the digest durable, in two copies. */
int sigtel_store_save(struct sigtel_store *store, const struct sigtel_config *config);

/* Durably raises the mark by one reservation. */
int sigtel_store_reserve(struct sigtel_store *store, const struct sigtel_config *config);

/*
 * Writes a key with fresh counters: atomically in place of a mounted one, or else over whatever
 * the region holds. The store must be mounted again afterwards, whatever the result.
 */
int sigtel_store_write_key(struct sigtel_store *store, const struct sigtel_config *config,
			   const struct sigtel_key *key);

#endif /* SIGTEL_STORE_STORE_H_ */
