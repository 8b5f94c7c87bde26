/* SPDX-License-Identifier: Apache-2.0 */

/* Uptime, from timer 1 at 100 Hz. */

#ifndef SIGTEL_AVR_CLOCK_H_
#define SIGTEL_AVR_CLOCK_H_

#include <stdint.h>

void sigtel_avr_clock_start(void);

/* Wraps after 49 days. */
uint32_t sigtel_avr_uptime_ms(void);

uint32_t sigtel_avr_uptime_s(void);

#endif /* SIGTEL_AVR_CLOCK_H_ */
