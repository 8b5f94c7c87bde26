/* SPDX-License-Identifier: Apache-2.0 */

#include "clock.h"

#include <avr/interrupt.h>
#include <util/atomic.h>

#define TICKS_PER_SECOND 100
#define PRESCALER        64

static volatile uint32_t seconds;
static volatile uint8_t ticks;

ISR(TIMER1_COMPA_vect)
{
	if (++ticks == TICKS_PER_SECOND) {
		ticks = 0;
		seconds++;
	}
}

void sigtel_avr_clock_start(void)
{
	TCCR1B = _BV(WGM12) | _BV(CS11) | _BV(CS10);
	OCR1A = F_CPU / PRESCALER / TICKS_PER_SECOND - 1;
	TIMSK1 = _BV(OCIE1A);
}

uint32_t sigtel_avr_uptime_ms(void)
{
	uint32_t now = 0;

	ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
	{
		now = seconds * 1000 + ticks * (1000U / TICKS_PER_SECOND);
	}
	return now;
}

uint32_t sigtel_avr_uptime_s(void)
{
	uint32_t now = 0;

	ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
	{
		now = seconds;
	}
	return now;
}
