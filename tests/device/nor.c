/* SPDX-License-Identifier: Apache-2.0 */

#include "nor.h"

#include <string.h>

static uint8_t random_byte(struct nor *nor)
{
	nor->random = nor->random * 1664525U + 1013904223U;
	return (uint8_t)(nor->random >> 24);
}

static bool fuse_blows(struct nor *nor)
{
	nor->ticks++;
	return nor->fuse >= 0 && nor->fuse-- == 0;
}

static int fail(struct nor *nor)
{
	if (nor->cut != NULL) {
		longjmp(*nor->cut, 1);
	}
	return -1;
}

static bool allowed(struct nor *nor, uint32_t offset, size_t size, uint32_t unit)
{
	const bool good = offset <= nor->size && size <= nor->size - offset && offset % unit == 0 &&
			  size % unit == 0;

	nor->violations += !good;
	return good;
}

static int nor_read(struct sigtel_flash *flash, uint32_t offset, void *data, size_t size)
{
	struct nor *nor = (struct nor *)flash;

	if (!allowed(nor, offset, size, 1)) {
		return -1;
	}
	memcpy(data, nor->bytes + offset, size);
	if (++nor->reads == nor->misread && size > 0) {
		((uint8_t *)data)[size - 1] ^= 1;
	}
	return 0;
}

static int nor_program(struct sigtel_flash *flash, uint32_t offset, const void *data, size_t size)
{
	struct nor *nor = (struct nor *)flash;
	const uint8_t *in = data;

	if (!allowed(nor, offset, size, flash->write_size)) {
		return -1;
	}
	for (size_t i = 0; i < size; i++) {
		uint8_t *byte = &nor->bytes[offset + i];
		const bool torn = fuse_blows(nor);
		const uint8_t bits = (in[i] ^ flash->erased) & (torn ? random_byte(nor) : 0xFF);

		nor->violations += *byte != flash->erased || nor->weak[offset + i];
		*byte = ((*byte ^ flash->erased) | bits) ^ flash->erased;
		if (torn) {
			return fail(nor);
		}
	}
	return 0;
}

/* Each tick of an erase stands for one way in which it can be left half done. */
static void tear_erase(struct nor *nor, uint8_t *bytes, uint32_t size, int way)
{
	const uint8_t erased = nor->flash.erased;
	const uint32_t split = size * random_byte(nor) / 256;

	for (uint32_t i = 0; i < size; i++) {
		uint8_t bits = bytes[i] ^ erased;

		if ((way == 1 && i < split) || (way == 2 && i >= split) || way == 5) {
			bits = 0;
		} else if (way == 3 && random_byte(nor) < 4) {
			bits &= random_byte(nor);
		} else if (way == 4 && i < split) {
			/* Many parts program every cell before they erase it. */
			bits = 0xFF;
		}
		bytes[i] = bits ^ erased;
	}
}

static int nor_erase(struct sigtel_flash *flash, uint32_t offset, uint32_t size)
{
	struct nor *nor = (struct nor *)flash;

	if (!allowed(nor, offset, size, flash->write_size)) {
		return -1;
	}
	nor->erases++;
	for (int way = 0; way < NOR_ERASE_TICKS; way++) {
		if (fuse_blows(nor)) {
			tear_erase(nor, nor->bytes + offset, size, way);
			memset(nor->weak + offset, way != 0, size);
			return fail(nor);
		}
	}
	memset(nor->bytes + offset, flash->erased, size);
	memset(nor->weak + offset, 0, size);
	return 0;
}

void nor_init(struct nor *nor, uint8_t *memory, uint32_t size, uint8_t write_size, uint8_t erased)
{
	*nor = (struct nor){
		.flash = {nor_read, nor_program, nor_erase, write_size, erased},
		.bytes = memory,
		.weak = memory + size,
		.size = size,
		.fuse = -1,
	};
	memset(nor->bytes, erased, size);
	memset(nor->weak, 0, size);
}
