/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/constants.h"

	.syntax unified
	.thumb

.macro function name
	.section .text.\name, "ax", %progbits
	.balign 4
	.global \name
	.type \name, %function
\name:
.endm

/* In blake2s.c's struct state. */
#define STATE_H 64

#define SCALAR_SIZE 31
#define SUM_SIZE    40
