/* SPDX-License-Identifier: Apache-2.0 */

/* The image that MCUboot started: its version and hash, and its confirmation. */

#include <bootutil/image.h>
#include <zephyr/dfu/mcuboot.h>
#include <zephyr/logging/log.h>
#include <zephyr/logging/log_ctrl.h>
#include <zephyr/storage/flash_map.h>
#include <zephyr/sys/byteorder.h>
#include <zephyr/sys/reboot.h>

#include "port.h"

LOG_MODULE_DECLARE(sigtel, CONFIG_SIGTEL_LOG_LEVEL);

static struct sigtel_firmware firmware;

static void read_hash(const struct flash_area *slot, off_t at)
{
	static uint8_t hash[SIGTEL_IMAGE_HASH_SIZE];
	struct image_tlv_info info;
	struct image_tlv tlv;

	if (flash_area_read(slot, at, &info, sizeof(info)) != 0 ||
	    info.it_magic != IMAGE_TLV_INFO_MAGIC) {
		return;
	}

	off_t end = at + info.it_tlv_tot;

	for (at += sizeof(info); at < end && flash_area_read(slot, at, &tlv, sizeof(tlv)) == 0;
	     at += tlv.it_len) {
		at += sizeof(tlv);
		if (tlv.it_type == IMAGE_TLV_SHA256 && tlv.it_len == sizeof(hash) &&
		    flash_area_read(slot, at, hash, sizeof(hash)) == 0) {
			firmware.image_hash = hash;
		}
	}
}

static void read_image(const struct flash_area *slot)
{
	static char version[SIGTEL_FIRMWARE_VERSION_MAX + 1];
	struct image_header header;

	if (flash_area_read(slot, 0, &header, sizeof(header)) != 0 ||
	    header.ih_magic != IMAGE_MAGIC) {
		return;
	}

	const struct image_version number = header.ih_ver;
	int size = snprintk(version, sizeof(version), "%u.%u.%u", number.iv_major, number.iv_minor,
			    number.iv_revision);

	if (number.iv_build_num != 0) {
		snprintk(version + size, sizeof(version) - size, "+%u", number.iv_build_num);
	}
	firmware.version = version;
	read_hash(slot,
		  (off_t)header.ih_img_size + header.ih_hdr_size + header.ih_protect_tlv_size);
}

const struct sigtel_firmware *sigtel_port_firmware(void)
{
	const struct flash_area *slot;

	if (firmware.version == NULL && flash_area_open(boot_fetch_active_slot(), &slot) == 0) {
		read_image(slot);
		flash_area_close(slot);
	}
	return &firmware;
}

#ifdef SIGTEL_DEVELOPMENT_KEY
static int warn(void)
{
	printk("*** WARNING: signed with MCUboot's public development key. Do not ship this. "
	       "***\n");
	return 0;
}

SYS_INIT(warn, APPLICATION, 0);
#endif

#ifdef CONFIG_SIGTEL_CONFIRM_IMAGE
#define REPLY_INDEX_OFFSET 18

/* Records below this index were left in the outbox by the image before, and prove nothing. */
static uint32_t first_own_index;
static bool on_trial;

static void revert(struct k_work *work)
{
	ARG_UNUSED(work);
	if (!boot_is_img_confirmed()) {
		LOG_ERR("No record of this image was acknowledged. Reverting.");
		LOG_PANIC();
		sys_reboot(SYS_REBOOT_COLD);
	}
}

static K_WORK_DELAYABLE_DEFINE(deadline, revert);

void sigtel_port_image_start(const struct sigtel_signer *signer)
{
	struct sigtel_status status;

	sigtel_status(signer, &status);
	first_own_index = status.next_index;
	on_trial = !boot_is_img_confirmed();
	if (on_trial) {
		LOG_INF("This image is on trial until one of its records is acknowledged.");
		(void)k_work_schedule(&deadline, K_SECONDS(CONFIG_SIGTEL_CONFIRM_TIMEOUT_S));
	}
}

void sigtel_port_image_acknowledged(const uint8_t reply[SIGTEL_REPLY_SIZE])
{
	if (on_trial && sys_get_le32(reply + REPLY_INDEX_OFFSET) >= first_own_index &&
	    boot_write_img_confirmed() == 0) {
		on_trial = false;
		LOG_INF("This image is confirmed.");
	}
}
#endif
