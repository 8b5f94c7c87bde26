/* SPDX-License-Identifier: Apache-2.0 */

/* The one-way function, over many secrets at once. No branch or address depends on a secret. */

#ifndef SIGTEL_NATIVE_HORS_IMAGES_H_
#define SIGTEL_NATIVE_HORS_IMAGES_H_

#include <stdbool.h>
#include <stddef.h>

#include <sigtel/key.h>

/*
 * Writes the public value of each of count secrets. Place p is column p % t of row base + p / t.
 * Of the key, only the scheme and the id are used.
 */
void sigtel_hors_images(uint8_t *images, const uint8_t *secrets, const struct sigtel_key *key,
			uint32_t base, const uint16_t *places, size_t count, bool portable);

#endif /* SIGTEL_NATIVE_HORS_IMAGES_H_ */
