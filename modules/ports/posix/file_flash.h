/* SPDX-License-Identifier: Apache-2.0 */

/* Flash in a file. */

#ifndef SIGTEL_POSIX_FILE_FLASH_H_
#define SIGTEL_POSIX_FILE_FLASH_H_

#include <sigtel/flash.h>

struct sigtel_file_flash {
	struct sigtel_flash flash;
	int fd;
	uint32_t base;
};

/*
 * Uses an open file from offset `base` on. Writes are not synchronous: the caller must fsync()
 * the file before a signature leaves the process.
 */
void sigtel_file_flash_init(struct sigtel_file_flash *file, int fd, uint32_t base);

#endif /* SIGTEL_POSIX_FILE_FLASH_H_ */
