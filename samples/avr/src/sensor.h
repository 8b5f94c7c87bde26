/* SPDX-License-Identifier: Apache-2.0 */

#ifndef SENSOR_H_
#define SENSOR_H_

#include <sigtel/telemetry.h>

#define SENSOR_READINGS_MAX 16

struct measurement {
	struct sigtel_time time;
	struct sigtel_reading readings[SENSOR_READINGS_MAX];
	uint8_t count;
};

void sensor_start(void);

/* Takes a measurement if one is due. Its uptime is the caller's to fill in. */
bool sensor_read(struct measurement *measurement);

#endif /* SENSOR_H_ */
