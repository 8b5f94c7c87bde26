/* SPDX-License-Identifier: Apache-2.0 */

/* sigtel's side of the "sigtel,uart" device. Everyone else sees an ordinary UART. */

#ifndef SIGTEL_PORT_SHARED_UART_H_
#define SIGTEL_PORT_SHARED_UART_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From now on each byte that arrives goes to the listener, in interrupt context. */
void sigtel_uart_listen(void (*listener)(uint8_t byte));

/* Keeps others' text off the line. One thread only may call these three. */
void sigtel_uart_claim(void);

/* A sigtel_serial_put for the claimed line. */
void sigtel_uart_put(void *user, const char *text, size_t size);

/* Returns false if text that could not wait has damaged the message. */
bool sigtel_uart_release(void);

#endif /* SIGTEL_PORT_SHARED_UART_H_ */
