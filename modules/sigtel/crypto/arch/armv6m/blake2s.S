/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_ARMV6M

#include "crypto/arch/thumb.inc"
#include "crypto/arch/armv6m/rounds.inc"

/* The frame: the working state v, then a copy of the block. */
#define M          64
#define FRAME_SIZE 128

/* r5 to r7 hold the rotations 16, 12 and 8. */
.macro mix x, y
	ldr r4, [sp, #M + 4 * \x]
	adds A, r4
	adds A, B
	eors D, A
	rors D, r5
	adds C, D
	eors B, C
	rors B, r6
	ldr r4, [sp, #M + 4 * \y]
	adds A, r4
	adds A, B
	eors D, A
	rors D, r7
	adds C, D
	eors B, C
	movs r4, #7
	rors B, r4
.endm

#define ROUND(...) double_round __VA_ARGS__;

function sigtel_blake2s_compress
	push {r0, r4-r7, lr}
	sub sp, #FRAME_SIZE
	add r3, sp, #M
	.rept 4
	copy_16 r3, r0
	.endr
	mov r3, sp
	copy_16 r3, r0		/* h follows the block */
	copy_16 r3, r0
	adr r0, iv
	copy_16 r3, r0
	ldm r0!, {r4-r7}
	eors r4, r1
	eors r6, r2
	stm r3!, {r4-r7}
	b 1f

	.balign 4
iv:	.word BLAKE2S_IV_LOW, BLAKE2S_IV_HIGH

1:	movs r5, #16
	movs r6, #12
	movs r7, #8
	ldr A, [sp]
	BLAKE2S_SIGMA(ROUND)
	str A, [sp]

	ldr r0, [sp, #FRAME_SIZE]
	adds r0, #STATE_H
	movs r1, r0
	mov r2, sp
	add r3, sp, #32
	.rept 4
	ldm r0!, {r4, r5}
	.irp half, r2, r3
	ldm \half!, {r6, r7}
	eors r4, r6
	eors r5, r7
	.endr
	stm r1!, {r4, r5}
	.endr
	release FRAME_SIZE
	pop {r0, r4-r7, pc}

#endif
