/* SPDX-License-Identifier: Apache-2.0 */

/* All that differs between the versions of Zephyr. */

#ifndef SIGTEL_PORT_COMPAT_H_
#define SIGTEL_PORT_COMPAT_H_

#include <zephyr/device.h>
#include <zephyr/version.h>

#if ZEPHYR_VERSION_CODE < ZEPHYR_VERSION(4, 1, 0)
#define DEVICE_API(type, name) const struct type##_driver_api name
#endif

#endif /* SIGTEL_PORT_COMPAT_H_ */
