/* SPDX-License-Identifier: Apache-2.0 */

#define _POSIX_C_SOURCE 200809L

#include "file_flash.h"

#include <string.h>
#include <unistd.h>

#define ERASED 0xFF

static int file_read(struct sigtel_flash *flash, uint32_t offset, void *data, size_t size)
{
	const struct sigtel_file_flash *file = (struct sigtel_file_flash *)flash;

	return pread(file->fd, data, size, (off_t)file->base + offset) == (ssize_t)size ? 0 : -1;
}

static int file_program(struct sigtel_flash *flash, uint32_t offset, const void *data, size_t size)
{
	const struct sigtel_file_flash *file = (struct sigtel_file_flash *)flash;

	return pwrite(file->fd, data, size, (off_t)file->base + offset) == (ssize_t)size ? 0 : -1;
}

static int file_erase(struct sigtel_flash *flash, uint32_t offset, uint32_t size)
{
	const struct sigtel_file_flash *file = (struct sigtel_file_flash *)flash;
	uint8_t blank[512];

	/* The disk must hold the new state before it loses the old. */
	int result = fsync(file->fd);

	memset(blank, ERASED, sizeof(blank));
	for (uint32_t done = 0; result == 0 && done < size; done += sizeof(blank)) {
		result = file_program(flash, offset + done, blank,
				      size - done < sizeof(blank) ? size - done : sizeof(blank));
	}
	return result;
}

void sigtel_file_flash_init(struct sigtel_file_flash *file, int fd, uint32_t base)
{
	*file = (struct sigtel_file_flash){
		.flash = {file_read, file_program, file_erase, .write_size = 8, .erased = ERASED},
		.fd = fd,
		.base = base,
	};
}
