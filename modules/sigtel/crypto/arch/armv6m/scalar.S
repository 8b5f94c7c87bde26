/* SPDX-License-Identifier: Apache-2.0 */

/* scalar.c in 16-bit limbs, since MULS gives only 32 bits. */

#include "crypto/arch.h"

#ifdef SIGTEL_ARMV6M

#include "crypto/arch/thumb.inc"

#define SUM    r0
#define LONG   r1
#define FACTOR r2
#define ZERO   r3
#define LOW    r4
#define HIGH   r5

/* Adds 16 limbs at LONG times `width` limbs at FACTOR to the lowest `columns` limbs at SUM. */
.macro multiply_add width, columns
	movs ZERO, #0
	movs LOW, #0
	.set k, 0
	.rept \columns
	ldrh r6, [SUM, #2 * k]
	adds LOW, r6
	movs HIGH, #0
	.set j, 0
	.rept \width
	.if j <= k && k - j < 16
	ldrh r6, [FACTOR, #2 * j]
	ldrh r7, [LONG, #2 * (k - j)]
	muls r6, r7
	adds LOW, r6
	adcs HIGH, ZERO
	.endif
	.set j, j + 1
	.endr
	strh LOW, [SUM, #2 * k]
	lsrs LOW, #16
	lsls HIGH, #16
	orrs LOW, HIGH
	.set k, k + 1
	.endr
.endm

	.section .rodata.sigtel_scalar, "a", %progbits
	.balign 4
minus_order:
	.word SCALAR_MINUS_ORDER

#define QUOTIENT_SIZE 16

function sigtel_scalar_finish
	push {r0, r4-r7, lr}
	sub sp, #QUOTIENT_SIZE
	movs SUM, r1
	mov FACTOR, sp
	movs r7, #SCALAR_RECIPROCAL / 32
	lsls r7, #5
	ldrh LOW, [SUM, #30]
	muls LOW, r7
	.irp i, 0, 1, 2, 3
	lsrs LOW, #16
	ldrh r6, [SUM, #32 + 2 * \i]
	muls r6, r7
	adds LOW, r6
	strh LOW, [FACTOR, #2 * \i]
	.endr
	lsrs LOW, #16
	strh LOW, [FACTOR, #8]

	ldr LONG, =minus_order
	b 1f
	.ltorg
1:	multiply_add 5, 16

	/* Subtract q once more, if adding 2^256 - q carries. */
	adds ZERO, #0
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	ldr r6, [SUM, #4 * \i]
	ldr r7, [LONG, #4 * \i]
	adcs r6, r7
	.endr
	sbcs r5, r5		/* all ones if it does not */
	adds ZERO, #0
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	ldr r6, [SUM, #4 * \i]
	ldr r7, [LONG, #4 * \i]
	bics r7, r5
	adcs r6, r7
	str r6, [SUM, #4 * \i]
	.endr

	.irp offset, 0, 4, 8
	str ZERO, [sp, #\offset]
	.endr
	add sp, #QUOTIENT_SIZE
	movs r4, SUM
	movs r1, SUM
	ldr r0, [sp]
	movs r2, #SCALAR_SIZE
	bl sigtel_copy
	movs r0, #0
	movs r1, #0
	.rept SUM_SIZE / 8
	stm r4!, {r0, r1}
	.endr
	pop {r0, r4-r7, pc}

/* The frame: the sum, then an aligned copy of e, which is public. */
#define E          SUM_SIZE
#define FRAME_SIZE (E + 32)

function sigtel_scalar_mulsub
	push {r0, r4-r7, lr}
	sub sp, #FRAME_SIZE
	movs r4, r2
	movs r5, r3
	mov r0, sp
	movs r2, #32
	bl sigtel_copy
	add r0, sp, #E
	movs r1, r4
	movs r2, #32
	bl sigtel_copy
	movs r0, #0
	str r0, [sp, #32]
	str r0, [sp, #36]

	mov SUM, sp
	movs LONG, r5
	add FACTOR, sp, #E
1:	multiply_add 4, 20
	adds LONG, #32
	adds FACTOR, #8
	add r6, sp, #FRAME_SIZE
	cmp FACTOR, r6
	beq 2f
	b 1b

	/* The callee would leave these on the stack. */
2:	.irp register, r4, r5, r6, r7
	movs \register, #0
	.endr
	ldr r0, [sp, #FRAME_SIZE]
	mov r1, sp
	bl sigtel_scalar_finish
	add sp, #FRAME_SIZE
	pop {r0, r4-r7, pc}

#endif
