/* SPDX-License-Identifier: Apache-2.0 */

/*
 * The signer and the one thread that touches it. A bare thread costs less flash than a work queue,
 * and only its stack has to suit the scheme.
 */

#include <string.h>

#include <zephyr/dfu/mcuboot.h>
#include <zephyr/init.h>
#include <zephyr/logging/log.h>

#include "layout.h"
#include "port.h"

LOG_MODULE_REGISTER(sigtel, CONFIG_SIGTEL_LOG_LEVEL);

/*
 * On Cortex-M, with an exception frame: from the thread's entry down to the scheme, and down to the
 * flash driver while a new key is mounted.
 */
#define CORE_STACK  400
#define STORE_STACK (IS_ENABLED(CONFIG_SIGTEL_PROFILE_SIZE) ? 768 : 960)
#define STACK_SIZE                                                                                 \
	(MAX(CORE_STACK + SIGTEL_SCHEME_STACK, STORE_STACK) + CONFIG_SIGTEL_EXTRA_STACK_SIZE)

#if defined(CONFIG_SRAM_SIZE) && !defined(CONFIG_ARCH_POSIX)
BUILD_ASSERT(sizeof(SIGTEL_SCHEME_CONTEXT) + FRAME_SIZE + STACK_SIZE + CONFIG_MAIN_STACK_SIZE +
			     CONFIG_ISR_STACK_SIZE <
		     CONFIG_SRAM_SIZE * 1024,
	     "This board has too little RAM for " SIGTEL_SCHEME_NAME ". Choose a smaller scheme.");
#endif

static K_KERNEL_STACK_DEFINE(stack, STACK_SIZE);
static struct k_thread thread;
static K_SEM_DEFINE(wake, 0, 1);

static struct sigtel_signer signer;
static SIGTEL_SCHEME_CONTEXT context;
static uint8_t frame[FRAME_SIZE];

/* One caller at a time has its turn, posts a job and waits until it is done. */
static K_SEM_DEFINE(turn, 1, 1);
static K_SEM_DEFINE(done, 0, 1);
static struct {
	atomic_ptr_t job;
	void *argument;
	int result;
} call;

static int link_send(struct sigtel_link *link, const uint8_t *data, size_t size)
{
	ARG_UNUSED(link);
	return sigtel_link_send(data, size);
}

static struct sigtel_link transport = {.send = link_send};

static COND_CODE_1(CONFIG_SIGTEL_COUPONS, (), (const)) struct sigtel_config config = {
	.scheme = &SIGTEL_SCHEME,
	.context = &context,
	.flash = &sigtel_port_flash,
	.state = {0, SECTOR_SIZE, CONFIG_SIGTEL_STATE_SECTORS},
	.outbox = {CONFIG_SIGTEL_STATE_SECTORS * SECTOR_SIZE, SECTOR_SIZE, OUTBOX_SECTORS},
	.reserve_log2 = CONFIG_SIGTEL_RESERVE_LOG2,
	.link = &transport,
	.one_way = IS_ENABLED(CONFIG_SIGTEL_ONE_WAY),
	.retry_min_ms = CONFIG_SIGTEL_RETRY_MIN_MS,
	.retry_max_ms = CONFIG_SIGTEL_RETRY_MAX_MS,
	.frame = frame,
	.frame_size = sizeof(frame),
#ifdef CONFIG_SIGTEL_MCUBOOT
	.image_confirmed = boot_is_img_confirmed,
#endif
};

#ifdef CONFIG_SIGTEL_COUPONS
static K_MUTEX_DEFINE(mutex);

struct sigtel_signer *sigtel_port_lock(void)
{
	(void)k_mutex_lock(&mutex, K_FOREVER);
	return &signer;
}

void sigtel_port_unlock(void)
{
	(void)k_mutex_unlock(&mutex);
}
#endif

/* The thread holds the lock, if there is one, except while it sleeps. */
static void rest(uint32_t ms)
{
#ifdef CONFIG_SIGTEL_COUPONS
	sigtel_port_coupons_update();
	sigtel_port_unlock();
#endif
	(void)k_sem_take(&wake, ms == SIGTEL_IDLE ? K_FOREVER : K_MSEC(ms));
#ifdef CONFIG_SIGTEL_COUPONS
	(void)sigtel_port_lock();
#endif
}

void sigtel_port_wake(void)
{
	k_sem_give(&wake);
}

int sigtel_port_call(sigtel_port_job job, void *argument)
{
	if (k_current_get() == &thread) {
		return job(&signer, argument);
	}

	(void)k_sem_take(&turn, K_FOREVER);
	call.argument = argument;
	atomic_ptr_set(&call.job, job);
	sigtel_port_wake();
	(void)k_sem_take(&done, K_FOREVER);

	int result = call.result;

	k_sem_give(&turn);
	return result;
}

void sigtel_port_receive(const uint8_t *reply, size_t size)
{
	int outcome = sigtel_receive(&signer, reply, size);

	if (outcome == SIGTEL_REFUSED) {
		LOG_WRN("The server refused a record.");
	} else if (IS_ENABLED(CONFIG_SIGTEL_CONFIRM_IMAGE) && outcome == SIGTEL_ACKNOWLEDGED) {
		sigtel_port_image_acknowledged(reply);
	}
}

#ifndef CONFIG_SIGTEL_LINK_UART
static struct {
	struct k_spinlock lock;
	bool full;
	uint8_t reply[SIGTEL_REPLY_SIZE];
} inbox;

int sigtel_link_reply(const uint8_t *reply, size_t size)
{
	int err = -EBUSY;

	if (size != sizeof(inbox.reply)) {
		return -EMSGSIZE;
	}
	K_SPINLOCK(&inbox.lock)
	{
		if (!inbox.full) {
			memcpy(inbox.reply, reply, size);
			inbox.full = true;
			err = 0;
		}
	}
	sigtel_port_wake();
	return err;
}

static void serve_inbox(void)
{
	if (inbox.full) {
		sigtel_port_receive(inbox.reply, sizeof(inbox.reply));
		K_SPINLOCK(&inbox.lock)
		{
			inbox.full = false;
		}
	}
}
#endif

static void run(void *unused1, void *unused2, void *unused3)
{
	ARG_UNUSED(unused1);
	ARG_UNUSED(unused2);
	ARG_UNUSED(unused3);

#ifdef CONFIG_SIGTEL_COUPONS
	(void)sigtel_port_lock();
	config.coupons = sigtel_port_coupons();
#endif
	sigtel_port_flash_init();

	int error = sigtel_open(&signer, &config);

	__ASSERT_NO_MSG(error != SIGTEL_EINVAL);
	if (error != 0) {
		LOG_WRN("%s", sigtel_port_explain(error));
	}
	if (IS_ENABLED(CONFIG_SIGTEL_CONFIRM_IMAGE)) {
		sigtel_port_image_start(&signer);
	}
	if (IS_ENABLED(CONFIG_SIGTEL_SERIAL)) {
		sigtel_port_serial_start();
	}

	for (;;) {
		sigtel_port_job job = atomic_ptr_clear(&call.job);

		if (job != NULL) {
			call.result = job(&signer, call.argument);
			k_sem_give(&done);
		}
		if (IS_ENABLED(CONFIG_SIGTEL_SERIAL)) {
			sigtel_port_serial_serve(&signer);
		}
#ifndef CONFIG_SIGTEL_LINK_UART
		serve_inbox();
#endif
		uint32_t to_sample =
			IS_ENABLED(CONFIG_SIGTEL_SAMPLER) ? sigtel_port_sample() : SIGTEL_IDLE;
		uint32_t to_send = sigtel_poll(&signer, k_uptime_get_32());

		rest(MIN(to_sample, to_send));
	}
}

static int start(void)
{
	k_thread_create(&thread, stack, K_KERNEL_STACK_SIZEOF(stack), run, NULL, NULL, NULL,
			CONFIG_SIGTEL_THREAD_PRIORITY, 0, K_NO_WAIT);
	if (IS_ENABLED(CONFIG_THREAD_NAME)) {
		(void)k_thread_name_set(&thread, "sigtel");
	}
	return 0;
}

/* After the flash and sensor drivers, and before any initialisation of the application's. */
SYS_INIT(start, APPLICATION, 0);
