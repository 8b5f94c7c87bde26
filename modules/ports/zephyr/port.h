/* SPDX-License-Identifier: Apache-2.0 */

/* What the files of the Zephyr port ask of each other. Results are sigtel_error values. */

#ifndef SIGTEL_PORT_H_
#define SIGTEL_PORT_H_

#include <zephyr/kernel.h>

#include <sigtel/control.h>
#include <sigtel/zephyr.h>

/* thread.c */

typedef int (*sigtel_port_job)(struct sigtel_signer *signer, void *argument);

/* Runs a job on the signing thread and waits for its result. Not for interrupt handlers. */
int sigtel_port_call(sigtel_port_job job, void *argument);

/* Makes the signing thread look for input. */
void sigtel_port_wake(void);

/* On the signing thread: sigtel_receive(), and what follows from it. */
void sigtel_port_receive(const uint8_t *reply, size_t size);

/* With coupons: keeps the signing thread away from the signer and the scheme's context. */
struct sigtel_signer *sigtel_port_lock(void);
void sigtel_port_unlock(void);

/* api.c */

/* Turns a sigtel_error into a negative errno value, and into a sentence. */
int sigtel_port_errno(int error);
const char *sigtel_port_explain(int error);

/* flash.c */

extern struct sigtel_flash sigtel_port_flash;
void sigtel_port_flash_init(void);

/* firmware.c, or mcuboot.c */

const struct sigtel_firmware *sigtel_port_firmware(void);

/* mcuboot.c: told of the signer once it is open, and of each authenticated acknowledgement. */

void sigtel_port_image_start(const struct sigtel_signer *signer);
void sigtel_port_image_acknowledged(const uint8_t reply[SIGTEL_REPLY_SIZE]);

/* serial.c: both run on the signing thread. */

void sigtel_port_serial_start(void);
void sigtel_port_serial_serve(struct sigtel_signer *signer);

/* sensor.c */

#define SIGTEL_HAS_SEVERAL_VALUES(channel)                                                         \
	((channel) == SENSOR_CHAN_ACCEL_XYZ || (channel) == SENSOR_CHAN_GYRO_XYZ ||                \
	 (channel) == SENSOR_CHAN_MAGN_XYZ || (channel) == SENSOR_CHAN_POS_DXYZ ||                 \
	 (channel) == SENSOR_CHAN_ALL)

/* sampler.c: submits the records that are due, and returns the milliseconds until the next. */

uint32_t sigtel_port_sample(void);

/* coupons/: the pool, and a call with the lock held whenever the signer may have moved on. */

struct sigtel_coupon_source *sigtel_port_coupons(void);
void sigtel_port_coupons_update(void);

#endif /* SIGTEL_PORT_H_ */
