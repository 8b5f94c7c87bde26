/* SPDX-License-Identifier: Apache-2.0 */

/* The voltage at pin A0, against a 5 V supply, every ten seconds. */

#include <avr/io.h>

#include "clock.h"
#include "sensor.h"

#define INTERVAL_S 10

void sensor_start(void)
{
	ADMUX = _BV(REFS0);
	ADCSRA = _BV(ADEN) | _BV(ADPS2) | _BV(ADPS1) | _BV(ADPS0);
}

bool sensor_read(struct measurement *measurement)
{
	static uint32_t due_s;

	if (sigtel_avr_uptime_s() < due_s) {
		return false;
	}
	due_s = sigtel_avr_uptime_s() + INTERVAL_S;
	ADCSRA |= _BV(ADSC);
	loop_until_bit_is_clear(ADCSRA, ADSC);

	measurement->time = (struct sigtel_time){0};
	measurement->readings[0] = (struct sigtel_reading){
		.name = "a0",
		.unit = "V",
		.mantissa = (uint32_t)ADC * 5000 / 1024,
		.exponent = -3,
	};
	measurement->count = 1;
	return true;
}
