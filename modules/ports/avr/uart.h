/* SPDX-License-Identifier: Apache-2.0 */

/* USART0 as the serial line, at SIGTEL_AVR_BAUD. */

#ifndef SIGTEL_AVR_UART_H_
#define SIGTEL_AVR_UART_H_

#include <sigtel/signer.h>

extern struct sigtel_link sigtel_avr_uart;

void sigtel_avr_uart_start(void);

/* Writes log text. */
void sigtel_avr_uart_log(const char *text);

/* Hands the replies and control requests that have arrived to the signer. */
void sigtel_avr_uart_serve(struct sigtel_signer *signer);

#endif /* SIGTEL_AVR_UART_H_ */
