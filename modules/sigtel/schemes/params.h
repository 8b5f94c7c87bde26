/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SIGTEL_SCHEMES_PARAMS_H_
#define SIGTEL_SCHEMES_PARAMS_H_

#include <stdbool.h>

#include <sigtel/key.h>

/* Whether the key has no parameters beyond the first few bytes, which are all a backend knows. */
static inline bool sigtel_params_end(const struct sigtel_key *key, uint8_t known)
{
	for (uint8_t i = known; i < SIGTEL_KEY_PARAMS_SIZE; i++) {
		if (key->params[i] != 0) {
			return false;
		}
	}
	return true;
}

#endif /* SIGTEL_SCHEMES_PARAMS_H_ */
