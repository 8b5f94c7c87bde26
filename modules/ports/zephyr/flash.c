/* SPDX-License-Identifier: Apache-2.0 */

/* sigtel_partition as the core's flash. */

#include <zephyr/drivers/flash.h>
#include <zephyr/logging/log.h>

#include "layout.h"
#include "port.h"

LOG_MODULE_DECLARE(sigtel, CONFIG_SIGTEL_LOG_LEVEL);

#define BASE ((off_t)DT_REG_ADDR(PARTITION_NODE))

static const struct device *const device =
	DEVICE_DT_GET(DT_MTD_FROM_FIXED_PARTITION(PARTITION_NODE));
static bool usable;

static int partition_read(struct sigtel_flash *flash, uint32_t offset, void *data, size_t size)
{
	ARG_UNUSED(flash);
	return usable ? flash_read(device, BASE + (off_t)offset, data, size) : -ENODEV;
}

static int partition_program(struct sigtel_flash *flash, uint32_t offset, const void *data,
			     size_t size)
{
	ARG_UNUSED(flash);
	return usable ? flash_write(device, BASE + (off_t)offset, data, size) : -ENODEV;
}

static int partition_erase(struct sigtel_flash *flash, uint32_t offset, uint32_t size)
{
	ARG_UNUSED(flash);
	if (!usable) {
		return -ENODEV;
	}
	if (IS_ENABLED(CONFIG_FLASH_HAS_NO_EXPLICIT_ERASE)) {
		return flash_flatten(device, BASE + (off_t)offset, size);
	}
	return flash_erase(device, BASE + (off_t)offset, size);
}

struct sigtel_flash sigtel_port_flash = {
	.read = partition_read,
	.program = partition_program,
	.erase = partition_erase,
	.write_size = WRITE_SIZE,
};

/* Some drivers erase every page that a range touches, which would take a neighbour with it. */
static bool sectors_are_whole_pages(void)
{
#if ERASE_PAGE == 1 && defined(CONFIG_FLASH_PAGE_LAYOUT)
	for (uint32_t end = SECTOR_SIZE; end <= SECTORS * SECTOR_SIZE; end += SECTOR_SIZE) {
		struct flash_pages_info first;
		struct flash_pages_info last;
		off_t start = BASE + (off_t)(end - SECTOR_SIZE);

		if (flash_get_page_info_by_offs(device, start, &first) != 0 ||
		    flash_get_page_info_by_offs(device, BASE + (off_t)end - 1, &last) != 0 ||
		    first.start_offset != start || last.start_offset + last.size != BASE + end) {
			return false;
		}
	}
#endif
	return true;
}

void sigtel_port_flash_init(void)
{
	if (!device_is_ready(device) || !sectors_are_whole_pages()) {
		LOG_ERR("The flash is not ready, or CONFIG_SIGTEL_SECTOR_SIZE is not whole erase "
			"pages.");
		return;
	}
	sigtel_port_flash.erased = flash_get_parameters(device)->erase_value;
	usable = true;
}
