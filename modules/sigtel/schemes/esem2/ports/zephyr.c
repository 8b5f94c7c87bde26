/* SPDX-License-Identifier: Apache-2.0 */

/* ESEM2's table in sigtel_table_partition. */

#include <zephyr/devicetree.h>
#include <zephyr/drivers/flash.h>

#include <sigtel/schemes/esem2.h>

#include "crypto/bytes.h"

#define PARTITION DT_NODELABEL(sigtel_table_partition)
#define BASE      ((off_t)DT_REG_ADDR(PARTITION))

BUILD_ASSERT(DT_REG_SIZE(PARTITION) >=
		     SIGTEL_ESEM_PARTIES_MAX * SIGTEL_ESEM2_ENTRIES * SIGTEL_ESEM2_ENTRY_SIZE,
	     "Give sigtel_table_partition 4 KiB for each of CONFIG_SIGTEL_ESEM_PARTIES.");

/* Writing the table erases the partition, which must take nothing else with it. */
#define PAGE      DT_PROP_OR(DT_GPARENT(PARTITION), erase_block_size, 1)
#define END(node) (DT_REG_ADDR(node) + DT_REG_SIZE(node))
#define IS_CLEAR(node)                                                                             \
	(DT_SAME_NODE(node, PARTITION) || END(node) <= BASE || END(PARTITION) <= DT_REG_ADDR(node))

BUILD_ASSERT(BASE % PAGE == 0 && END(PARTITION) % PAGE == 0 &&
		     DT_FOREACH_CHILD_SEP(DT_PARENT(PARTITION), IS_CLEAR, (&&)),
	     "Give sigtel_table_partition whole erase pages that no other partition has.");

static const struct device *const device = DEVICE_DT_GET(DT_MTD_FROM_FIXED_PARTITION(PARTITION));

int sigtel_esem2_read(uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE], const struct sigtel_key *key,
		      uint16_t number)
{
	ARG_UNUSED(key);
	if (!device_is_ready(device)) {
		return -ENODEV;
	}
	return flash_read(device, BASE + number * SIGTEL_ESEM2_ENTRY_SIZE, entry,
			  SIGTEL_ESEM2_ENTRY_SIZE);
}

int sigtel_esem2_write(const struct sigtel_key *key, uint16_t entries)
{
	uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE] __aligned(4);
	int result;

	if (!IS_ENABLED(CONFIG_SIGTEL_ESEM2_WRITE_TABLE) || !device_is_ready(device)) {
		return -EROFS;
	}
	result = flash_flatten(device, BASE, DT_REG_SIZE(PARTITION));
	for (uint16_t number = 0; number < entries && result == 0; number++) {
		sigtel_esem2_derive(entry, key, number);
		result = flash_write(device, BASE + number * sizeof(entry), entry, sizeof(entry));
	}
	sigtel_wipe(entry, sizeof(entry));
	return result;
}
