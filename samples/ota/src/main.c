/* SPDX-License-Identifier: Apache-2.0 */

/* The devicetree describes the telemetry, and Kconfig the updates. Nothing is left to do here. */

#include <zephyr/kernel.h>

int main(void)
{
	printk("Signed telemetry with updates on %s\n", CONFIG_BOARD_TARGET);
	return 0;
}
