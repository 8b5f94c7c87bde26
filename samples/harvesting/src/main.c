/* SPDX-License-Identifier: Apache-2.0 */

/*
 * A solar sensor, with and without coupons. The signatures, the pool and the delivery are real.
 * The sun, the store and the clock are a model, which charges each piece of work that was done.
 */

#include <zephyr/kernel.h>

#include <sigtel/energy.h>
#include <sigtel/schemes/wots.h>
#include <sigtel/zephyr.h>

BUILD_ASSERT(SIGTEL_WOTS_W == 8 && (SIGTEL_WOTS_NODES == 0 || SIGTEL_WOTS_NODES == 7),
	     "The paper gives its costs for w = 8, with 0 or 7 nodes a chain.");

/* Microjoules, as Aysu and Schaumont measured them on an MSP430 with a CC2500 radio. */
#define STORE_UJ   710000
#define OFFLINE_UJ 68530
#define ONLINE_UJ  (SIGTEL_WOTS_NODES == 7 ? 3840 : 27500)
#define RADIO_UJ   4660

#define PARTS     SIGTEL_WOTS_COUPON_PARTS
#define COUPON_UJ DIV_ROUND_UP(OFFLINE_UJ, PARTS)

/* Their figure 11 at 100 mJ: strategy (b), and (c) or (d) with coupons for 12 signatures. */
#define BURST_UJ      100000
#define PAPER_WITHOUT 0
#define PAPER_WITH    (SIGTEL_WOTS_NODES == 7 ? 11 : 3)

#define DAY_MIN      (24 * 60)
#define DAYLIGHT_MIN (13 * 60 + 30)

/* Coupons that the model has paid for. */
static K_SEM_DEFINE(paid, 0, K_SEM_MAX_LIMIT);

/* A product would read its supercapacitor's voltage here. */
bool sigtel_energy_spare(void)
{
	return k_sem_take(&paid, K_NO_WAIT) == 0;
}

static struct sigtel_pool_status pool(void)
{
	struct sigtel_pool_status status;

	(void)sigtel_get_pool_status(&status);
	return status;
}

/* Lets the work queue spend up to this much on coupons, and waits for it. */
static void precompute(uint32_t spare_uj)
{
	struct sigtel_pool_status before = pool();
	size_t count = MIN(spare_uj / COUPON_UJ, before.capacity - before.ready);

	for (size_t i = 0; i < count; i++) {
		k_sem_give(&paid);
	}
	sigtel_energy_changed();
	while (pool().ready < before.ready + count) {
		k_msleep(10);
	}
}

/* Waits for a key, and for the verifier to acknowledge every record. */
static void await_delivery(void)
{
	struct sigtel_status status;

	while (sigtel_get_status(&status) != 0 || status.queued > 0) {
		k_msleep(10);
	}
}

static uint32_t record_cost(size_t coupons)
{
	return OFFLINE_UJ * (PARTS - MIN(coupons, PARTS)) / PARTS + ONLINE_UJ + RADIO_UJ;
}

/* Delivers a record of the store's level, if the store can pay for it. */
static bool report(uint32_t *store_uj)
{
	const struct sigtel_reading level = {"store", "J", *store_uj, -6, 0};
	uint8_t buffer[CONFIG_SIGTEL_RECORD_SIZE];
	struct sigtel_record record;
	size_t ready = pool().ready;

	if (*store_uj < record_cost(ready)) {
		return false;
	}
	sigtel_begin(&record, buffer, sizeof(buffer));

	int err = sigtel_add(&record, &level);

	if (err == 0) {
		err = sigtel_submit(&record);
	}
	if (err != 0) {
		printk("A record was not signed (%d).\n", err);
		return false;
	}
	await_delivery();
	*store_uj -= record_cost(ready - pool().ready);
	return true;
}

/* What a minute since sunrise yields: a parabola over the daylight. */
static uint32_t sunlight_uj(uint32_t minute)
{
	const uint64_t span = DAYLIGHT_MIN;

	if (minute >= span) {
		return 0;
	}
	return 6000ULL * CONFIG_SAMPLE_DAY_MJ * minute * (span - minute) / (span * span * span);
}

/* From one sunrise to the next, starting with an empty store. Returns the records delivered. */
static unsigned int day(bool coupons)
{
	unsigned int delivered = 0;
	uint32_t store_uj = 0;

	for (uint32_t minute = 1; minute <= DAY_MIN; minute++) {
		store_uj += sunlight_uj(minute);
		/* Energy is spare only when the store is full and it would be lost. */
		if (store_uj > STORE_UJ && coupons) {
			precompute(store_uj - STORE_UJ);
		}
		store_uj = MIN(store_uj, STORE_UJ);
		if (minute % CONFIG_SAMPLE_INTERVAL_MIN == 0) {
			delivered += report(&store_uj);
		}
	}
	return delivered;
}

/* After dark, records until the store is empty. Returns how many were delivered. */
static unsigned int burst(bool coupons, uint32_t store_uj)
{
	unsigned int delivered = 0;

	if (coupons) {
		precompute(UINT32_MAX);
	}
	while (report(&store_uj)) {
		delivered++;
	}
	return delivered;
}

int main(void)
{
	unsigned int days[2], low[2], full[2];

	printk("Waiting for a key and a verifier. See the README.\n");
	await_delivery();

	/* Without coupons first, while the pool is still empty. */
	for (int coupons = 0; coupons <= 1; coupons++) {
		days[coupons] = day(coupons);
		low[coupons] = burst(coupons, BURST_UJ);
		full[coupons] = burst(coupons, STORE_UJ);
	}

	printk("Signatures delivered       without  with coupons\n");
	printk("solar day, of %4d         %7u  %12u\n", DAY_MIN / CONFIG_SAMPLE_INTERVAL_MIN,
	       days[0], days[1]);
	printk("burst on 710 mJ            %7u  %12u\n", full[0], full[1]);
	printk("burst on 100 mJ            %7u  %12u\n", low[0], low[1]);
	printk("paper's figure 11, 100 mJ  %7u  %12u\n", PAPER_WITHOUT, PAPER_WITH);
	return 0;
}
