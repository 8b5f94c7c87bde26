/* SPDX-License-Identifier: Apache-2.0 */

/* Polynomials modulo x^512 + 1 and p. No branch or address depends on a coefficient. */

#ifndef SIGTEL_SCHEMES_GLP_RING_H_
#define SIGTEL_SCHEMES_GLP_RING_H_

/* The opt-in is asked of the firmware that uses the backend, not of the backend's own files. */
#ifndef SIGTEL_GLP_ALLOW_RESEARCH
#define SIGTEL_GLP_ALLOW_RESEARCH
#endif

#include <sigtel/schemes/glp.h>

#define SIGTEL_GLP_P           INT32_C(8383489)
#define SIGTEL_GLP_PACKED_SIZE (3 * SIGTEL_GLP_N)

/* Turns a polynomial with coefficients in [0, p) into a factor for sigtel_glp_multiply(). */
void sigtel_glp_prepare(int32_t factor[SIGTEL_GLP_N]);

/* Multiplies in place. Coefficients come and go in (-p, p). */
void sigtel_glp_multiply(int32_t poly[SIGTEL_GLP_N], const int32_t factor[SIGTEL_GLP_N]);

/*
 * Reduces coefficients from (-2p, 2p) to [0, p), and packs them in place at three bytes each.
 * Returns the SIGTEL_GLP_PACKED_SIZE bytes.
 */
const uint8_t *sigtel_glp_pack(int32_t poly[SIGTEL_GLP_N]);

#endif /* SIGTEL_SCHEMES_GLP_RING_H_ */
