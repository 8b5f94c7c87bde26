/* SPDX-License-Identifier: Apache-2.0 */

/* The application's calls, with errno results. */

#include "port.h"

static struct k_spinlock clock_lock;
/* The time of this boot in milliseconds since 1970, or 0 if nobody has said. */
static int64_t boot_unix_ms;

int sigtel_port_errno(int error)
{
	static const uint8_t errnos[] = {
		[-SIGTEL_EINVAL] = EINVAL,     [-SIGTEL_ENOKEY] = ENOENT,
		[-SIGTEL_ECORRUPT] = EBADMSG,  [-SIGTEL_ELAYOUT] = EPROTO,
		[-SIGTEL_EEXHAUSTED] = ERANGE, [-SIGTEL_ETOOBIG] = EMSGSIZE,
		[-SIGTEL_EFULL] = ENOBUFS,     [-SIGTEL_ESCHEME] = ENOTSUP,
	};

	if (error >= 0) {
		return 0;
	}
	return -error < (int)ARRAY_SIZE(errnos) && errnos[-error] != 0 ? -errnos[-error] : -EIO;
}

const char *sigtel_port_explain(int error)
{
	switch (error) {
	case SIGTEL_ENOKEY:
		return "No key. Run 'west sigtel provision'.";
	case SIGTEL_ECORRUPT:
		return "The signing state cannot be read. Provision a new key.";
	case SIGTEL_ELAYOUT:
		return "The partition has another geometry or a newer format than this firmware.";
	case SIGTEL_ESCHEME:
		return "The key is for another scheme or other parameters than this firmware.";
	default:
		return "The flash failed, or lacks the data of this key.";
	}
}

void sigtel_set_time(int64_t unix_ms)
{
	K_SPINLOCK(&clock_lock)
	{
		boot_unix_ms = unix_ms - k_uptime_get();
	}
}

void sigtel_begin(struct sigtel_record *record, uint8_t *buffer, size_t size)
{
	int64_t uptime_ms = k_uptime_get();
	struct sigtel_time time = {.uptime_s = (uint64_t)uptime_ms / MSEC_PER_SEC};
	int64_t boot_ms = 0;

	K_SPINLOCK(&clock_lock)
	{
		boot_ms = boot_unix_ms;
	}
	if (boot_ms > 0) {
		uint64_t now_ms = boot_ms + uptime_ms;

		time.unix_s = now_ms / MSEC_PER_SEC;
		time.unix_ms = (uint32_t)now_ms - time.unix_s * MSEC_PER_SEC;
	}
	sigtel_record_start(record, buffer, MIN(size, CONFIG_SIGTEL_RECORD_SIZE), &time);
}

int sigtel_add(struct sigtel_record *record, const struct sigtel_reading *reading)
{
	return sigtel_port_errno(sigtel_record_add(record, reading));
}

static int call(sigtel_port_job job, void *argument)
{
	return k_is_in_isr() ? -EWOULDBLOCK : sigtel_port_errno(sigtel_port_call(job, argument));
}

static int submit(struct sigtel_signer *signer, void *record)
{
	return sigtel_record_submit(record, signer, sigtel_port_firmware());
}

int sigtel_submit(struct sigtel_record *record)
{
	return call(submit, record);
}

static int get_status(struct sigtel_signer *signer, void *argument)
{
	struct sigtel_status *status = argument;

	sigtel_status(signer, status);
	return status->fault;
}

int sigtel_get_status(struct sigtel_status *status)
{
	return call(get_status, status);
}
