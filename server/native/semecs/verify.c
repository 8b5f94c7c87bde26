/* SPDX-License-Identifier: Apache-2.0 */

/* SEMECS.Ver of algorithm 3. Frames share an inversion and nothing else, so each has a verdict. */

#include "fourq/scalar.h"
#include "semecs/api.h"
#include "semecs/slot.h"

#define S_SIZE    31
#define C_SIZE    32
#define RECOVERED (C_SIZE - 1)

struct signature {
	uint8_t s[S_SIZE];
	uint8_t c[C_SIZE];
};

_Static_assert(sizeof(struct signature) == SIGTEL_SEMECS_SIGNATURE_SIZE, "signatures are packed");

/* Each record has one signed form. */
static enum sigtel_semecs_verdict check_form(const uint8_t recovered[C_SIZE], uint32_t body_size)
{
	size_t length = recovered[0];

	if (length > RECOVERED) {
		return SIGTEL_SEMECS_BAD_LENGTH;
	}
	for (size_t i = 1 + length; i < C_SIZE; i++) {
		if (recovered[i] != 0) {
			return SIGTEL_SEMECS_BAD_PADDING;
		}
	}
	return length < RECOVERED && body_size > 0 ? SIGTEL_SEMECS_STRAY_BODY : SIGTEL_SEMECS_VALID;
}

static enum sigtel_semecs_verdict judge(uint8_t recovered[C_SIZE], struct sigtel_domain domain,
					const uint8_t commitment[ENCODED_SIZE],
					const uint8_t c[C_SIZE], const struct slot *slot,
					uint32_t body_size)
{
	struct slot made;

	/* With c in the place of z, the two gammas differ by c xor z. */
	make_slot(&made, domain, commitment, c);
	if (memcmp(made.beta, slot->beta, sizeof(made.beta)) != 0) {
		return SIGTEL_SEMECS_MISMATCH;
	}
	for (size_t i = 0; i < C_SIZE; i++) {
		recovered[i] = made.gamma[i] ^ slot->gamma[i];
	}
	return check_form(recovered, body_size);
}

void sigtel_semecs_verify(uint8_t *verdicts, uint8_t *recovered,
			  struct sigtel_fourq_key *const *keys, const uint8_t *key_ids,
			  const uint32_t *indices, const uint8_t *signatures, const uint8_t *slots,
			  const uint8_t *bodies, const uint32_t *body_sizes, size_t count)
{
	const struct signature *signature = (const struct signature *)signatures;
	const struct slot *slot = (const struct slot *)slots;
	struct sigtel_key identity = {.scheme = sigtel_scheme_semecs.id};
	struct sigtel_domain domains[BATCH];
	uint8_t s[BATCH][SCALAR_SIZE] = {{0}};
	uint8_t e[BATCH][SCALAR_SIZE];
	uint8_t commitment[BATCH][ENCODED_SIZE];

	for (size_t first = 0; first < count; first += BATCH) {
		size_t size = count - first < BATCH ? count - first : BATCH;

		for (size_t i = 0, n = first; i < size; i++, n++) {
			memcpy(identity.id, key_ids + n * SIGTEL_KEY_ID_SIZE, SIGTEL_KEY_ID_SIZE);
			sigtel_domain_init(&domains[i], &identity, PURPOSE_CHALLENGE, indices[n]);
			sigtel_hash(e[i], &domains[i], signature[n].c, C_SIZE, bodies,
				    body_sizes[n]);
			bodies += body_sizes[n];
			memcpy(s[i], signature[n].s, S_SIZE);
		}
		sigtel_fourq_mul_double((uint8_t *)commitment, (uint8_t *)s, (uint8_t *)e,
					keys + first, size);
		for (size_t i = 0, n = first; i < size; i++, n++) {
			verdicts[n] =
				scalar_is_reduced(scalar_load(s[i]))
					? judge(recovered + n * C_SIZE, domains[i], commitment[i],
						signature[n].c, &slot[n], body_sizes[n])
					: SIGTEL_SEMECS_UNREDUCED;
		}
	}
}
