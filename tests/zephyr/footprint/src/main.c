/* SPDX-License-Identifier: Apache-2.0 */

/* One application, built with and without sigtel. The difference is all that the module adds. */

#include <zephyr/kernel.h>

#ifdef CONFIG_SIGTEL
#include <sigtel/zephyr.h>

static int report(int value)
{
	const struct sigtel_reading reading = {.name = "temp", .unit = "Cel", .mantissa = value};
	uint8_t buffer[CONFIG_SIGTEL_RECORD_SIZE];
	struct sigtel_record record;

	sigtel_begin(&record, buffer, sizeof(buffer));

	int err = sigtel_add(&record, &reading);

	return err != 0 ? err : sigtel_submit(&record);
}
#else
static int report(int value)
{
	ARG_UNUSED(value);
	return 0;
}
#endif

int main(void)
{
	for (int value = 0;; value++) {
		printk("%d: %d\n", value, report(value));
		k_msleep(MSEC_PER_SEC);
	}
}
