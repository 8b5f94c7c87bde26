/* SPDX-License-Identifier: Apache-2.0 */

/* Signs many records in one call, since a call from Python costs more than a signature. */

#include <sigtel/schemes/mum_hors.h>

#include "crypto/bytes.h"

/* Each record is its index, and zeros up to 32 bytes. Returns how many the rows allowed. */
int sign_many(void *context, uint8_t *signatures, uint32_t first, int count)
{
	const struct sigtel_scheme *scheme = &sigtel_scheme_mum_hors;
	uint8_t record[32] = {0};
	uint8_t digest[SIGTEL_DIGEST_SIZE];
	struct sigtel_message message = {record, sizeof(record), first, NULL};

	for (int done = 0; done < count; done++, message.index++) {
		sigtel_store32(record, message.index);
		scheme->chain->digest(context, digest, &message);

		const int size = scheme->sign(context, signatures, &message);

		if (size < 0) {
			return done;
		}
		signatures += size;
		scheme->chain->advance(context, message.index, digest);
	}
	return count;
}
