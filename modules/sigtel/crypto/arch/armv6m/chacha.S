/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_ARMV6M

#include "crypto/arch/thumb.inc"
#include "crypto/arch/armv6m/rounds.inc"

/* The frame: the working state, then the input block. */
#define INPUT      64
#define FRAME_SIZE 128

/* r4 to r7 hold the rotations, as right rotations. */
.macro mix x, y
	adds A, B
	eors D, A
	rors D, r4
	adds C, D
	eors B, C
	rors B, r5
	adds A, B
	eors D, A
	rors D, r6
	adds C, D
	eors B, C
	rors B, r7
.endm

/* The arguments may be unaligned, so they go through sigtel_copy(). */
function sigtel_prf
	push {r0, r4-r7, lr}
	sub sp, #FRAME_SIZE
	movs r4, r2
	add r0, sp, #INPUT + 16
	movs r2, #32
	bl sigtel_copy
	add r0, sp, #INPUT + 48
	movs r1, r4
	movs r2, #16
	bl sigtel_copy
	add r0, sp, #INPUT
	adr r1, constants
	copy_16 r0, r1
	mov r0, sp
	add r1, sp, #INPUT
	.rept 4
	copy_16 r0, r1
	.endr

	movs r4, #32 - 16
	movs r5, #32 - 12
	movs r6, #32 - 8
	movs r7, #32 - 7
	ldr A, [sp]
	movs r1, #CHACHA_DOUBLE_ROUNDS
1:	mov r12, r1
	double_round
	mov r1, r12
	subs r1, #1
	beq 2f
	b 1b
2:	str A, [sp]

	mov r0, sp
	add r1, sp, #INPUT
	mov r2, sp
	.rept 8
	ldm r0!, {r4, r5}
	ldm r1!, {r6, r7}
	adds r4, r6
	adds r5, r7
	stm r2!, {r4, r5}
	.endr
	ldr r0, [sp, #FRAME_SIZE]
	mov r1, sp
	movs r2, #64
	bl sigtel_copy
	release FRAME_SIZE
	pop {r0, r4-r7, pc}

	.balign 4
constants:
	.word CHACHA_CONSTANTS

#endif
