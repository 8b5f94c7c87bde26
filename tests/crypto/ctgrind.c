/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Signs under valgrind with the seed marked as undefined, so that any branch or address that
 * depends on it is an error. With an argument it branches on a signature, which must be caught.
 */

#include <stdio.h>

#include <valgrind/memcheck.h>

#include <sigtel/schemes/semecs.h>

#include "crypto/scalar.h"

int main(int argc, char **argv)
{
	struct sigtel_key key = {.scheme = sigtel_scheme_semecs.id};
	struct sigtel_semecs context;
	struct sigtel_scalar_sum sum = {{0}};
	uint8_t data[200] = {0};
	uint8_t signature[SIGTEL_SEMECS_SIGNATURE_SIZE];

	VALGRIND_MAKE_MEM_UNDEFINED(key.seed, sizeof(key.seed));
	if (sigtel_scheme_semecs.open(&context, &key) != SIGTEL_OK) {
		return 2;
	}
	for (uint32_t size = 0; size < sizeof(data); size += 25) {
		struct sigtel_message message = {.data = data, .size = size, .index = size};

		if (sigtel_scheme_semecs.sign(&context, signature, &message) < 0) {
			return 2;
		}
		sigtel_scalar_add(&sum, signature);
	}
	sigtel_scalar_finish(signature, &sum);
	sigtel_scalar_reduce(signature, signature);
	if (argc > 1 && signature[0] > 127) {
		puts(argv[1]);
	}
	return 0;
}
