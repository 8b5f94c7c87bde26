/* SPDX-License-Identifier: Apache-2.0 */

/* Signing: algorithm 1 of Aysu and Schaumont, split as in their figure 6. */

#include "crypto/chacha.h"
#include "schemes/glp/shared.h"

#define N     SIGTEL_GLP_N
#define TERMS SIGTEL_GLP_TERMS

/* A candidate is computed and checked this many coefficients at a time. */
#define RUN 16

static void derive_secrets(struct sigtel_glp *glp)
{
	uint8_t block[SIGTEL_PRF_SIZE];
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, glp->key, SIGTEL_GLP_SECRET, 0);
	for (size_t i = 0; i < 2 * N; i++) {
		uint8_t *coefficient = &glp->secrets[i / N][i % N];

		if (i % 16 == 0) {
			sigtel_store16(domain.position, (uint16_t)(i / 16));
			sigtel_prf(block, glp->key->seed, &domain);
		}
		/* 0, 1 or 2, each within 2^-30 of a third of the time. */
		coefficient[0] = (uint8_t)((sigtel_load32(block + i % 16 * 4) >> 2) * 3 >> 30);
		coefficient[N] = 2 - coefficient[0];
		coefficient[2 * N] = coefficient[0];
	}
	sigtel_wipe(block, sizeof(block));
}

static int glp_open(void *context, const struct sigtel_key *key)
{
	struct sigtel_glp *glp = context;

	/* Parameter set I is the only one. */
	if (key->params[0] != 1) {
		return SIGTEL_ESCHEME;
	}
	glp->key = key;
	sigtel_glp_expand(glp->a, key);
	derive_secrets(glp);
	return 0;
}

/* Step 7. A mask that met two challenges would reveal the key, so each attempt has its own seed. */
static void derive_masks(uint16_t masks[2][N], const struct sigtel_key *key, uint32_t index,
			 uint16_t attempt)
{
	uint8_t seed[SIGTEL_PRF_SIZE];
	uint8_t block[SIGTEL_PRF_SIZE];
	struct sigtel_domain domain;

	sigtel_domain_init(&domain, key, SIGTEL_GLP_ATTEMPT, index);
	sigtel_store16(domain.position, attempt);
	sigtel_prf(seed, key->seed, &domain);
	domain.purpose = SIGTEL_GLP_MASK;
	for (size_t start = 0; start < 2 * N; start += 32) {
		uint16_t *run = &masks[start / N][start % N];

		sigtel_store16(domain.position, (uint16_t)(start / 32));
		sigtel_prf(block, seed, &domain);
		for (size_t i = 0; i < 32; i++) {
			run[i] = sigtel_load16(block + 2 * i) & 0x7FFF;
		}
	}
	sigtel_wipe(seed, sizeof(seed));
	sigtel_wipe(block, sizeof(block));
}

/* The commitment is hashed apart from the message, so a coupon need not hold it whole. */
static void glp_make(void *context, void *out, uint32_t index, uint16_t attempt)
{
	struct sigtel_glp *glp = context;
	struct sigtel_glp_coupon *coupon = out;

	derive_masks(coupon->masks, glp->key, index, attempt);
	for (size_t i = 0; i < N; i++) {
		glp->product[i] = (int32_t)coupon->masks[0][i] - SIGTEL_GLP_BIAS;
	}
	sigtel_glp_multiply(glp->product, glp->a);
	for (size_t i = 0; i < N; i++) {
		glp->product[i] += (int32_t)coupon->masks[1][i] - SIGTEL_GLP_BIAS;
	}
	sigtel_glp_hash(coupon->commitment, glp->key, SIGTEL_GLP_COMMITMENT, index, NULL,
			sigtel_glp_pack(glp->product), SIGTEL_GLP_PACKED_SIZE);
	sigtel_wipe(glp->product, sizeof(glp->product));
}

/*
 * Adds two coefficients of s * c, each raised by TERMS and in its own 16 bits, to two masks. A
 * total is in range from 2 * TERMS to 2^15 - 1. Returns 0 if both are.
 */
static inline uint32_t add_two(uint16_t masks[2], uint32_t sums)
{
	const uint32_t both = 0x10001;
	uint32_t totals = (masks[0] | (uint32_t)masks[1] << 16) + sums;
	uint32_t z = totals - TERMS * both;

	masks[0] = (uint16_t)z;
	masks[1] = (uint16_t)(z >> 16);
	return (totals | ~(totals + SIGTEL_GLP_SPAN * both)) & 0x8000 * both;
}

/* The same for four coefficients of a byte each. */
static inline uint32_t add_four(uint16_t masks[4], uint32_t sums)
{
	return add_two(masks, (sums & 0xFF) | (sums & 0xFF00) << 8) |
	       add_two(masks + 2, (sums >> 16 & 0xFF) | (sums >> 24) << 16);
}

/* Steps 9 and 10 for one run: adds s * c to the masks, and returns whether all stay in range. */
static bool respond_run(uint16_t masks[RUN], const uint8_t *secret, const uint16_t slices[TERMS])
{
	uint32_t a = 0, b = 0, c = 0, d = 0;

	/* Each byte adds 32 values of at most 2, so none carries into its neighbour. */
	for (size_t n = 0; n < TERMS; n++) {
		const uint8_t *slice = secret + slices[n];

		a += sigtel_load32(slice);
		b += sigtel_load32(slice + 4);
		c += sigtel_load32(slice + 8);
		d += sigtel_load32(slice + 12);
	}
	return (add_four(masks, a) | add_four(masks + 4, b) | add_four(masks + 8, c) |
		add_four(masks + 12, d)) == 0;
}

/*
 * Turns the masks into z1 and z2, and stops at the first run that is out of range. Whatever s * c
 * is, the same number of mask values put a coefficient out, so where it stops says nothing of s.
 */
static bool respond(uint16_t masks[2][N], const struct sigtel_glp *glp,
		    const uint8_t challenge[TERMS])
{
	uint16_t slices[TERMS];

	for (uint8_t n = 0; n < TERMS; n++) {
		slices[n] = sigtel_glp_slice(challenge, n);
	}
	for (size_t half = 0; half < 2; half++) {
		for (size_t i = 0; i < N; i += RUN) {
			if (!respond_run(masks[half] + i, glp->secrets[half] + i, slices)) {
				return false;
			}
		}
	}
	return true;
}

/* Writes 15 bits a coefficient, and returns the end. */
static uint8_t *encode(uint8_t *out, const uint16_t z[N])
{
	for (const uint16_t *end = z + N; z < end; z += 8, out += 15) {
		sigtel_store32(out, z[0] | (uint32_t)z[1] << 15 | (uint32_t)z[2] << 30);
		sigtel_store32(out + 4, z[2] >> 2 | (uint32_t)z[3] << 13 | (uint32_t)z[4] << 28);
		sigtel_store32(out + 8, z[4] >> 4 | (uint32_t)z[5] << 11 | (uint32_t)z[6] << 26);
		sigtel_store16(out + 12, (uint16_t)(z[6] >> 6 | (uint32_t)z[7] << 9));
		out[14] = (uint8_t)(z[7] >> 7);
	}
	return out;
}

static int glp_sign(void *context, uint8_t *signature, const struct sigtel_message *message)
{
	struct sigtel_glp *glp = context;
	struct sigtel_coupon_source *source = SIGTEL_GLP_COUPON_PARTS > 0 ? message->coupons : NULL;
	uint8_t digest[SIGTEL_GLP_HASH_SIZE];
	uint8_t challenge[SIGTEL_GLP_HASH_SIZE];
	bool accepted = false;

	sigtel_glp_hash(digest, glp->key, SIGTEL_GLP_MESSAGE, message->index, NULL, message->data,
			message->size);
	/* One candidate in 7.4 is accepted, so all of these fail once in 2^13,000 signatures. */
	for (uint16_t attempt = 0; !accepted && attempt < UINT16_MAX; attempt++) {
		struct sigtel_glp_coupon *coupon =
			source != NULL ? source->take(source, message->index, attempt) : NULL;

		if (coupon == NULL) {
			coupon = &glp->own;
			glp_make(glp, coupon, message->index, attempt);
		}
		sigtel_glp_hash(challenge, glp->key, SIGTEL_GLP_CHALLENGE, message->index,
				coupon->commitment, digest, sizeof(digest));
		accepted = respond(coupon->masks, glp, challenge);
		/* A rejected candidate would reveal s * c, so it never reaches the frame buffer. */
		if (accepted) {
			memcpy(signature, challenge, sizeof(challenge));
			encode(encode(signature + sizeof(challenge), coupon->masks[0]),
			       coupon->masks[1]);
		}
		sigtel_wipe(coupon, sizeof(*coupon));
	}
	return accepted ? SIGTEL_GLP_SIGNATURE_SIZE : SIGTEL_EINVAL;
}

#if SIGTEL_GLP_COUPON_PARTS > 0
static const struct sigtel_coupon_ops coupon_ops = {
	.size = SIGTEL_GLP_COUPON_SIZE,
	.parts = SIGTEL_GLP_COUPON_PARTS,
	.make = glp_make,
};
#endif

const struct sigtel_scheme sigtel_scheme_glp = {
	.id = 9,
	.signature_max = SIGTEL_GLP_SIGNATURE_SIZE,
	.context_size = sizeof(struct sigtel_glp),
	.open = glp_open,
	.sign = glp_sign,
#if SIGTEL_GLP_COUPON_PARTS > 0
	.coupon = &coupon_ops,
#endif
};
