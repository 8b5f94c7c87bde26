/* SPDX-License-Identifier: Apache-2.0 */

#include "uart.h"

#include <string.h>

#include <avr/interrupt.h>

#include <sigtel/control.h>
#include <sigtel/serial.h>

#ifndef SIGTEL_AVR_BAUD
#define SIGTEL_AVR_BAUD 115200
#endif

/* Holds the longest request whole. The positions wrap by themselves. */
static volatile uint8_t ring[256];
static volatile uint8_t ring_in;
static volatile uint8_t ring_out;

ISR(USART0_RX_vect)
{
	const uint8_t byte = UDR0;

	if ((uint8_t)(ring_in + 1) != ring_out) {
		ring[ring_in++] = byte;
	}
}

static __attribute__((noinline, noclone)) void uart_put(void *user, const char *text, size_t size)
{
	(void)user;
	while (size-- > 0) {
		loop_until_bit_is_set(UCSR0A, UDRE0);
		UDR0 = *text++;
	}
}

static int send_frame(struct sigtel_link *link, const uint8_t *frame, size_t size)
{
	(void)link;
	sigtel_serial_write(uart_put, NULL, SIGTEL_SERIAL_FRAME, frame, size);
	return 0;
}

struct sigtel_link sigtel_avr_uart = {send_frame};

void sigtel_avr_uart_start(void)
{
	UCSR0A = _BV(U2X0);
	UBRR0 = (F_CPU / 4 / SIGTEL_AVR_BAUD - 1) / 2;
	UCSR0B = _BV(RXEN0) | _BV(RXCIE0) | _BV(TXEN0);
}

void sigtel_avr_uart_log(const char *text)
{
	uart_put(NULL, text, strlen(text));
}

void sigtel_avr_uart_serve(struct sigtel_signer *signer)
{
	static uint8_t message[SIGTEL_CONTROL_REQUEST_MAX + SIGTEL_SERIAL_CHECK_SIZE];
	static struct sigtel_serial_decoder decoder = {.buffer = message,
						       .capacity = sizeof(message)};
	uint8_t response[SIGTEL_CONTROL_RESPONSE_SIZE];

	while (ring_out != ring_in) {
		const uint8_t type = sigtel_serial_read(&decoder, ring[ring_out]);

		/* The byte may be part of a key. */
		ring[ring_out] = 0;
		ring_out++;
		if (type == SIGTEL_SERIAL_REPLY) {
			sigtel_receive(signer, message, decoder.size);
		} else if (type == SIGTEL_SERIAL_REQUEST) {
			sigtel_control(signer, response, message, decoder.size);
			sigtel_serial_write(uart_put, NULL, SIGTEL_SERIAL_RESPONSE, response,
					    sizeof(response));
		}
	}
}
