/* SPDX-License-Identifier: Apache-2.0 */

/* The product's coupon pool, with a log of what it hands out. pool.py reads this through cffi. */

#ifndef SIGTEL_TESTS_POOL_H_
#define SIGTEL_TESTS_POOL_H_

#include <stddef.h>
#include <stdint.h>

struct sigtel_signer;
struct sigtel_coupon_source;

struct pool_taken {
	uint8_t key_id[8];
	uint32_t frontier;
	uint32_t index;
	uint16_t part;
};

/* A block starts with this, and a reset leaves it alone. */
struct pool_log {
	size_t count;
	struct pool_taken taken[512];
};

/* Bytes at the start of a block that are not coupons. */
size_t pool_overhead(void);

/* Sets up an empty pool in a block, as firmware does at each boot. */
struct sigtel_coupon_source *pool_boot(void *block, size_t size,
				       const struct sigtel_signer *signer);

/* Makes up to `most` coupons, and returns how many. */
size_t pool_fill(void *block, size_t most);
size_t pool_ready(void *block);
void pool_close(void *block);

#endif /* SIGTEL_TESTS_POOL_H_ */
