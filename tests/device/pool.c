/* SPDX-License-Identifier: Apache-2.0 */

#include "pool.h"

#include <assert.h>
#include <string.h>

#include <sigtel/coupons.h>

struct block {
	struct pool_log log;
	struct sigtel_coupon_source source;
	struct sigtel_coupons pool;
	const struct sigtel_signer *signer;
	uint32_t memory[];
};

static void *take(struct sigtel_coupon_source *source, uint32_t index, uint16_t part)
{
	struct block *block = (struct block *)((char *)source - offsetof(struct block, source));
	const struct sigtel_config *config = block->signer->config;
	const struct sigtel_chain_ops *chain = config->scheme->chain;
	void *coupon = block->pool.source.take(&block->pool.source, index, part);

	if (coupon != NULL) {
		assert(block->log.count < sizeof(block->log.taken) / sizeof(block->log.taken[0]));

		struct pool_taken *taken = &block->log.taken[block->log.count++];

		memcpy(taken->key_id, block->signer->store.key.id, sizeof(taken->key_id));
		taken->frontier = chain != NULL ? chain->frontier(config->context) : 0;
		taken->index = index;
		taken->part = part;
	}
	return coupon;
}

size_t pool_overhead(void)
{
	return offsetof(struct block, memory);
}

struct sigtel_coupon_source *pool_boot(void *memory, size_t size,
				       const struct sigtel_signer *signer)
{
	struct block *block = memory;
	size_t words = (size - pool_overhead()) / sizeof(uint32_t);

	/* A reset loses what RAM held. */
	memset(block->memory, 0, words * sizeof(uint32_t));
	sigtel_coupons_init(&block->pool, signer, block->memory, words);
	block->signer = signer;
	block->source.take = take;
	return &block->source;
}

size_t pool_fill(void *block, size_t most)
{
	size_t made = 0;

	while (made < most && sigtel_coupons_fill(&((struct block *)block)->pool)) {
		made++;
	}
	return made;
}

size_t pool_ready(void *block)
{
	return sigtel_coupons_ready(&((struct block *)block)->pool);
}

void pool_close(void *block)
{
	sigtel_coupons_close(&((struct block *)block)->pool);
}
