/* SPDX-License-Identifier: Apache-2.0 */

/* The checksum of flash blocks and serial messages. */

#ifndef SIGTEL_CRYPTO_CRC32_H_
#define SIGTEL_CRYPTO_CRC32_H_

#include <stddef.h>
#include <stdint.h>

#define SIGTEL_CRC_SIZE 4

/* As zlib's crc32(data, crc). Keys pass through it, so no branch or address depends on the data. */
uint32_t sigtel_crc32(uint32_t crc, const uint8_t *data, size_t size);

#endif /* SIGTEL_CRYPTO_CRC32_H_ */
