/* SPDX-License-Identifier: Apache-2.0 */

#include "target.h"

#include <stdio.h>

/* A folder for the seeds, and the file in it that lists them. */
static const char *folder;
static FILE *list;

void add_seed(uint8_t variant, const void *data, size_t size)
{
	static unsigned int count;
	char path[FILENAME_MAX];

	snprintf(path, sizeof(path), "%s/%u", folder, count++);
	fprintf(list, "%s,", path);
	FILE *file = fopen(path, "wb");

	assert(file != NULL);
	fputc(variant, file);
	fwrite(data, 1, size, file);
	fclose(file);
}

uint8_t *exact_copy(const void *data, size_t size)
{
	uint8_t *copy = malloc(size);

	assert(copy != NULL);
	return memcpy(copy, data, size);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	folder = getenv("FUZZ_SEEDS");
	if (folder != NULL) {
		char path[FILENAME_MAX];

		snprintf(path, sizeof(path), "%s/list", folder);
		list = fopen(path, "w");
		assert(list != NULL);
		make_seeds();
		fclose(list);
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size > 0) {
		run_input(data, size);
	}
	return 0;
}
