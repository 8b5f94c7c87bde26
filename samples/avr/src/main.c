/* SPDX-License-Identifier: Apache-2.0 */

/* Signed telemetry on a bare ATmega2560. The build names the scheme and chooses the sensor. */

#include <avr/interrupt.h>
#include <avr/sleep.h>

#include SCHEME_HEADER

#include "clock.h"
#include "eeprom.h"
#include "sensor.h"
#include "uart.h"

#define RECORD_SIZE   768
#define SIGNATURE_MAX 900

static SCHEME_CONTEXT context;
static uint8_t frame[SIGTEL_FRAME_SIZE(RECORD_SIZE, SIGNATURE_MAX)];
static struct sigtel_signer signer;

static struct sigtel_config config = {
	.scheme = &SCHEME,
	.context = &context,
	.flash = &sigtel_avr_eeprom,
	.reserve_log2 = 8,
	.link = &sigtel_avr_uart,
	.retry_min_ms = 1000,
	.retry_max_ms = 60000,
	.frame = frame,
	.frame_size = sizeof(frame),
};

/* Shares out the 4 KB of EEPROM. */
static void lay_out(void)
{
	if (SCHEME.chain != NULL) {
		config.state = (struct sigtel_region){0, 1792, 2};
		config.outbox = (struct sigtel_region){3584, 256, 2};
	} else if (WITH_OUTBOX) {
		config.state = (struct sigtel_region){0, 512, 2};
		config.outbox = (struct sigtel_region){1024, 1024, 3};
	} else {
		config.state = (struct sigtel_region){0, 1024, 4};
	}
}

/* It keeps its own address so that an emulator can time it. */
static __attribute__((noinline, noclone)) int report(struct measurement *measurement)
{
	static const struct sigtel_firmware firmware = {.version = "0.1.0"};
	static uint8_t buffer[RECORD_SIZE];
	struct sigtel_record record;
	int result = 0;

	measurement->time.uptime_s = sigtel_avr_uptime_s();
	sigtel_record_start(&record, buffer, sizeof(buffer), &measurement->time);
	for (uint8_t i = 0; result == 0 && i < measurement->count; i++) {
		result = sigtel_record_add(&record, &measurement->readings[i]);
	}
	return result == 0 ? sigtel_record_submit(&record, &signer, &firmware) : result;
}

static void log_error(int error)
{
	char text[] = "sigtel: error -00\n";

	text[15] = (char)('0' - error / 10);
	text[16] = (char)('0' - error % 10);
	sigtel_avr_uart_log(text);
}

int main(void)
{
	static struct measurement measurement;
	struct sigtel_status status;

	sigtel_avr_clock_start();
	sigtel_avr_uart_start();
	sensor_start();
	sei();
	lay_out();

	int result = sigtel_open(&signer, &config);

	if (result == 0 || result == SIGTEL_ENOKEY) {
		sigtel_avr_uart_log(result == 0 ? "sigtel: ready\n"
						: "sigtel: waiting for a key\n");
	} else {
		log_error(result);
	}
	for (;;) {
		sigtel_avr_uart_serve(&signer);
		sigtel_poll(&signer, sigtel_avr_uptime_ms());
		sigtel_status(&signer, &status);
		if (status.fault != 0 || !sensor_read(&measurement)) {
			sleep_mode();
		} else if ((result = report(&measurement)) < 0) {
			log_error(result);
		}
	}
}
