/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A recording, played by whatever is on USART1 at 2 Mbaud. Asked with any byte, it answers with a
 * count of readings, which is 0 if it has none. Then come the time (4 bytes of seconds, 2 of
 * milliseconds) and, for each reading, the mantissa (8), the exponent (1), the name and the unit
 * (each ended by a zero).
 */

#include <avr/io.h>

#include "sensor.h"

#define TEXT_MAX 512

static uint8_t receive(void)
{
	loop_until_bit_is_set(UCSR1A, RXC1);
	return UDR1;
}

static void receive_bytes(void *out, uint8_t size)
{
	for (uint8_t *byte = out; size > 0; size--) {
		*byte++ = receive();
	}
}

/* Text beyond the buffer is cut off. */
static const char *receive_text(char text[TEXT_MAX], size_t *used)
{
	const char *start = text + *used;
	char character;

	do {
		character = (char)receive();
		if (*used < TEXT_MAX - 1) {
			text[(*used)++] = character;
		}
	} while (character != '\0');
	return start;
}

void sensor_start(void)
{
	UCSR1A = _BV(U2X1);
	UBRR1 = 0;
	UCSR1B = _BV(RXEN1) | _BV(TXEN1);
}

bool sensor_read(struct measurement *measurement)
{
	static char text[TEXT_MAX];
	size_t used = 0;

	UDR1 = '?';
	measurement->count = receive();
	if (measurement->count == 0 || measurement->count > SENSOR_READINGS_MAX) {
		return false;
	}
	receive_bytes(&measurement->time.unix_s, sizeof(measurement->time.unix_s));
	receive_bytes(&measurement->time.unix_ms, sizeof(measurement->time.unix_ms));
	for (uint8_t i = 0; i < measurement->count; i++) {
		struct sigtel_reading *reading = &measurement->readings[i];

		receive_bytes(&reading->mantissa, sizeof(reading->mantissa));
		reading->exponent = (int8_t)receive();
		reading->name = receive_text(text, &used);
		reading->unit = receive_text(text, &used);
		if (reading->unit[0] == '\0') {
			reading->unit = NULL;
		}
	}
	return true;
}
