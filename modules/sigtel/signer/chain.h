/* SPDX-License-Identifier: Apache-2.0 */

/* The release of a chained scheme's signatures, one at a time. */

#ifndef SIGTEL_SIGNER_CHAIN_H_
#define SIGTEL_SIGNER_CHAIN_H_

#include "store/outbox.h"

/*
 * Commits the oldest queued record and signs it into the frame buffer. Returns the frame's size,
 * SIGTEL_ECORRUPT if the record is damaged, or another error.
 */
int sigtel_chain_release(struct sigtel_signer *signer, const struct sigtel_entry *entry);

/* Moves to fresh key material, which the next save makes durable. */
int sigtel_chain_restart(struct sigtel_signer *signer, uint32_t index,
			 const uint8_t nonce[SIGTEL_NONCE_SIZE]);

#endif /* SIGTEL_SIGNER_CHAIN_H_ */
