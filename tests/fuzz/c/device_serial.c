/* SPDX-License-Identifier: Apache-2.0 */

/* The device's serial decoder. The first byte is its capacity, and the rest comes off the line. */

#include <stdbool.h>

#include <sigtel/serial.h>

#include "support/target.h"

#define INPUT_MAX 600

struct line {
	uint8_t text[2 * INPUT_MAX];
	size_t size;
};

static void put(void *user, const char *text, size_t size)
{
	struct line *line = user;

	memcpy(line->text + line->size, text, size);
	line->size += size;
}

static struct line encode(uint8_t type, const uint8_t *payload, size_t size)
{
	struct line line = {.size = 0};

	sigtel_serial_write(put, &line, (enum sigtel_serial_type)type, payload, size);
	return line;
}

/* A message comes only from its own encoding. The last digit may have bits to spare. */
static void check_message(const struct sigtel_serial_decoder *decoder, uint8_t type,
			  const uint8_t *end)
{
	const struct line line = encode(type, decoder->buffer, decoder->size);
	const uint8_t *start = end - 1;

	while (*start != '~') {
		start--;
	}
	assert(memcmp(start, line.text, line.size - 2) == 0);
}

void run_input(const uint8_t *data, size_t size)
{
	struct sigtel_serial_decoder decoder = {.buffer = malloc(data[0]), .capacity = data[0]};
	const uint8_t *text = data + 1;

	size = size > INPUT_MAX ? INPUT_MAX : size - 1;
	for (size_t at = 0; at < size; at++) {
		const uint8_t type = sigtel_serial_read(&decoder, text[at]);

		if (type != 0) {
			check_message(&decoder, type, text + at);
		}
	}

	/* Whatever came before, the next message arrives if it fits. */
	const struct line line = encode(SIGTEL_SERIAL_REQUEST, text, size);
	const bool fits = size + SIGTEL_SERIAL_CHECK_SIZE <= decoder.capacity;
	uint8_t type = 0;

	for (size_t at = 0; at < line.size; at++) {
		type = sigtel_serial_read(&decoder, line.text[at]);
	}
	assert(type == (fits ? SIGTEL_SERIAL_REQUEST : 0));
	assert(!fits || (decoder.size == size && memcmp(decoder.buffer, text, size) == 0));
	free(decoder.buffer);
}

void make_seeds(void)
{
	static const uint8_t payload[150] = {1, 2, 0xFB, 0xFF};

	for (size_t size = 0; size <= sizeof(payload); size += size < 3 ? 1 : 49) {
		struct line line = {"[00:00:01] <inf> ~", 18};

		sigtel_serial_write(put, &line, SIGTEL_SERIAL_REQUEST, payload, size);
		sigtel_serial_write(put, &line, SIGTEL_SERIAL_REPLY, payload, size / 2);
		add_seed((uint8_t)(size + SIGTEL_SERIAL_CHECK_SIZE), line.text, line.size);
	}
}
