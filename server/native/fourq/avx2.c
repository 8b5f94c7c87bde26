/* SPDX-License-Identifier: Apache-2.0 */

/* The inner loops on AVX2: four lanes, and five limbs of 26 bits. */

#ifdef __x86_64__

#include <immintrin.h>

#define LANES  4
#define LIMBS  5
#define RADIX  26
#define TARGET __attribute__((target("avx2")))

#include "fourq/lane_sums.h"

/* The factors are signed and 32 bits wide, which leaves room for a << WRAP. */
INLINE fe fe_mul_add(fe sum, fe a, fe b)
{
	UNROLLED
	for (int i = 0; i < LIMBS; i++) {
		UNROLLED
		for (int j = 0; j < LIMBS; j++) {
			vector factor = i + j < LIMBS ? a.limb[i] : a.limb[i] << WRAP;
			vector *limb = &sum.limb[(i + j) % LIMBS];

			*limb += (vector)_mm256_mul_epi32((__m256i)factor, (__m256i)b.limb[j]);
			/* Keeps this order, which needs no more than the 16 registers. */
			__asm__("" : "+x"(*limb));
		}
	}
	return sum;
}

static bool supported(void)
{
	return __builtin_cpu_supports("avx2");
}

const struct path fourq_avx2 = {"avx2", supported, add_secret, add_public};

#endif /* __x86_64__ */
