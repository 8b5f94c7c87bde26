# SPDX-License-Identifier: Apache-2.0

add_subdirectory(../modules/ports/zephyr/drivers drivers)
add_subdirectory_ifdef(CONFIG_SIGTEL ../modules/ports/zephyr port)
