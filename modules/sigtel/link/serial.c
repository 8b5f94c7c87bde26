/* SPDX-License-Identifier: Apache-2.0 */

#include <sigtel/serial.h>

#include <string.h>

#include "crypto/bytes.h"
#include "crypto/crc32.h"

#define MARKER  '~'
#define VERSION '1'

/* Payload bytes encoded for one call of put(): a multiple of 3. */
#define PIECE 24

enum stage {
	IN_TEXT,
	AFTER_MARKER,
	AFTER_VERSION,
	IN_PAYLOAD,
};

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static uint32_t checksum(uint8_t type, const uint8_t *payload, size_t size)
{
	return sigtel_crc32(sigtel_crc32(0, &type, 1), payload, size);
}

/* Writes up to PIECE bytes, of which there are readable ones up to the next multiple of 3. */
static void put_base64(sigtel_serial_put put, void *user, const uint8_t *in, uint8_t size)
{
	char text[PIECE / 3 * 4];
	char *out = text;
	uint8_t padding = 0;

	for (const uint8_t *end = in + size; in < end;) {
		const uint8_t a = *in++;
		const uint8_t b = *in++;
		const uint8_t c = *in++;

		*out++ = digits[(uint8_t)(a >> 2)];
		*out++ = digits[(uint8_t)((uint8_t)(a << 4) | (uint8_t)(b >> 4)) & 63];
		*out++ = digits[(uint8_t)((uint8_t)(b << 2) | (uint8_t)(c >> 6)) & 63];
		*out++ = digits[c & 63];
		padding = (uint8_t)(in - end);
	}
	put(user, text, (size_t)(out - text) - padding);
}

void sigtel_serial_write(sigtel_serial_put put, void *user, enum sigtel_serial_type type,
			 const uint8_t *payload, size_t size)
{
	const char start[] = {MARKER, VERSION, (char)type};
	const uint32_t crc = checksum((uint8_t)type, payload, size);
	uint8_t last[PIECE + 6] = {0};

	put(user, start, sizeof(start));
	for (; size >= PIECE; size -= PIECE, payload += PIECE) {
		put_base64(put, user, payload, PIECE);
	}
	memcpy(last, payload, size);
	sigtel_store32(last + size, crc);
	size += SIGTEL_CRC_SIZE;
	put_base64(put, user, last, (uint8_t)(size < PIECE ? size : PIECE));
	if (size > PIECE) {
		put_base64(put, user, last + PIECE, (uint8_t)(size - PIECE));
	}
	put(user, "\n", 1);
}

/* 0xFF if low <= byte <= high, and 0 otherwise. */
static uint8_t within(uint8_t byte, uint8_t low, uint8_t high)
{
	return (uint8_t)(((low - 1U - byte) & (byte - high - 1U)) >> 8);
}

/* One more than a digit's value, or 0. Keys arrive this way, so it does not branch. */
static uint8_t digit_rank(uint8_t byte)
{
	return (uint8_t)((within(byte, 'A', 'Z') & (byte - 'A' + 1)) |
			 (within(byte, 'a', 'z') & (byte - 'a' + 27)) |
			 (within(byte, '0', '9') & (byte - '0' + 53)) |
			 (within(byte, '+', '+') & 63) | (within(byte, '/', '/') & 64));
}

static bool take_digit(struct sigtel_serial_decoder *decoder, uint8_t value)
{
	decoder->bits = (uint16_t)((unsigned int)decoder->bits << 6 | value);
	decoder->bit_count += 6;
	if (decoder->bit_count >= 8) {
		if (decoder->size == decoder->capacity) {
			return false;
		}
		decoder->bit_count -= 8;
		decoder->buffer[decoder->size++] = (uint8_t)(decoder->bits >> decoder->bit_count);
	}
	return true;
}

static bool finish(struct sigtel_serial_decoder *decoder)
{
	if (decoder->size < SIGTEL_CRC_SIZE) {
		return false;
	}
	decoder->size -= SIGTEL_CRC_SIZE;
	return checksum(decoder->type, decoder->buffer, decoder->size) ==
	       sigtel_load32(decoder->buffer + decoder->size);
}

uint8_t sigtel_serial_read(struct sigtel_serial_decoder *decoder, uint8_t byte)
{
	const uint8_t rank = digit_rank(byte);
	const uint8_t stage = decoder->stage;

	decoder->stage = byte == MARKER ? AFTER_MARKER : IN_TEXT;
	if (stage == AFTER_MARKER && byte == VERSION) {
		decoder->stage = AFTER_VERSION;
	} else if (stage == AFTER_VERSION && rank != 0) {
		decoder->stage = IN_PAYLOAD;
		decoder->type = byte;
		decoder->size = 0;
		decoder->bit_count = 0;
	} else if (stage == IN_PAYLOAD) {
		if (rank != 0 && take_digit(decoder, (uint8_t)(rank - 1))) {
			decoder->stage = IN_PAYLOAD;
		} else if (rank == 0 && finish(decoder)) {
			return decoder->type;
		} else {
			/* It may have been most of a key. */
			sigtel_wipe(decoder->buffer, decoder->capacity);
		}
	}
	return 0;
}
