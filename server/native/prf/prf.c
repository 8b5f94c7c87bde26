/* SPDX-License-Identifier: Apache-2.0 */

#include "prf/api.h"

#include "crypto/chacha.h"

void sigtel_prf_block(uint8_t out[64], const uint8_t key[32], const uint8_t domain[16])
{
	struct sigtel_domain fields;

	memcpy(&fields, domain, sizeof(fields));
	sigtel_prf(out, key, &fields);
}
