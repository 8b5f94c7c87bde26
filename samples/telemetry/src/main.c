/* SPDX-License-Identifier: Apache-2.0 */

/* Reads a thermometer, and signs and sends each reading. The scheme and the link are Kconfig's. */

#include <zephyr/drivers/sensor.h>
#include <zephyr/kernel.h>

#include <sigtel/zephyr.h>

#if DT_NODE_EXISTS(DT_ALIAS(ambient_temp0))
#define SENSOR  DT_ALIAS(ambient_temp0)
#define CHANNEL SENSOR_CHAN_AMBIENT_TEMP
#else
#define SENSOR  DT_ALIAS(die_temp0)
#define CHANNEL SENSOR_CHAN_DIE_TEMP
#endif

static int report(const struct device *sensor)
{
	uint8_t buffer[CONFIG_SIGTEL_RECORD_SIZE];
	struct sigtel_record record;
	int err = sensor_sample_fetch(sensor);

	if (err != 0) {
		return err;
	}
	sigtel_begin(&record, buffer, sizeof(buffer));
	err = sigtel_add_channel(&record, "temp", sensor, CHANNEL);
	return err != 0 ? err : sigtel_submit(&record);
}

static void announce(int err)
{
	if (err == 0) {
		printk("Signing.\n");
	} else if (err == -ENOENT || err == -EBADMSG) {
		printk("Waiting for a key. Run 'west sigtel provision'.\n");
	} else {
		printk("A reading was not signed (%d).\n", err);
	}
}

int main(void)
{
	const struct device *sensor = DEVICE_DT_GET(SENSOR);
	int last = 1;

	if (!device_is_ready(sensor)) {
		printk("The sensor is not ready.\n");
		return 0;
	}
	for (;;) {
		int err = report(sensor);

		if (err != last) {
			announce(err);
		}
		last = err;
		k_msleep(CONFIG_SAMPLE_INTERVAL_MS);
	}
}
