/* SPDX-License-Identifier: Apache-2.0 */

/* What every libFuzzer target defines, and what it may call. */

#ifndef SIGTEL_FUZZ_TARGET_H_
#define SIGTEL_FUZZ_TARGET_H_

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Calls add_seed() for each input that the corpus starts with. */
void make_seeds(void);

/* Runs one input, of at least one byte, and asserts the target's invariants. */
void run_input(const uint8_t *data, size_t size);

/* Adds a first byte, which selects the target's variant, and the data after it. */
void add_seed(uint8_t variant, const void *data, size_t size);

/* A heap block of exactly this size, so that ASan sees any access beyond it. */
uint8_t *exact_copy(const void *data, size_t size);

#endif /* SIGTEL_FUZZ_TARGET_H_ */
