/* SPDX-License-Identifier: Apache-2.0 */

/* scalar.c with the whole sum in registers. UMAAL takes the same time for all operands. */

#include "crypto/arch.h"

#ifdef SIGTEL_ARMV7EM

#include "crypto/arch/thumb.inc"

#define LIMB  r0
#define CARRY r1

/* Adds `factor` times the words at `pointer + offset` to some registers. CARRY has the rest. */
.macro multiply_add factor, pointer, offset, registers:vararg
	movs CARRY, #0
	.set at, \offset
	.irp register, \registers
	ldr LIMB, [\pointer, #at]
	umaal \register, CARRY, LIMB, \factor
	.set at, at + 4
	.endr
.endm

	.section .rodata.sigtel_scalar, "a", %progbits
	.balign 4
minus_order:
	.word SCALAR_MINUS_ORDER

function sigtel_scalar_finish
	push {r0, r4-r11, lr}
	ldm r1, {r4-r12, lr}
	movs r0, #0
	.irp offset, 0, 8, 16, 24, 32
	strd r0, r0, [r1, #\offset]
	.endr

/* Takes the sum in r4 to r12 and lr, and the output's address on the stack. */
	.type reduce_sum, %function
reduce_sum:
	/* The quotient goes to r2, r3 and r12. */
	movw r0, #SCALAR_RECIPROCAL
	umull r1, r2, r11, r0
	movs r3, #0
	umlal r2, r3, r12, r0
	mov r12, #0
	umlal r3, r12, lr, r0
	ldr lr, =minus_order
	multiply_add r2, lr, 0, r4, r5, r6, r7, r8, r9, r10, r11
	multiply_add r3, lr, 0, r5, r6, r7, r8, r9, r10, r11
	multiply_add r12, lr, 0, r6, r7, r8, r9, r10, r11

	/* Subtract q once more, if adding 2^256 - q carries. */
	movs r2, #0
	adds r2, #0
	.irp register, r4, r5, r6, r7, r8, r9, r10, r11
	ldr LIMB, [lr], #4
	adcs LIMB, \register
	.endr
	adcs r2, r2
	multiply_add r2, lr, -32, r4, r5, r6, r7, r8, r9, r10, r11

	ldr r0, [sp]
	.irp register, r4, r5, r6, r7, r8, r9, r10
	str \register, [r0], #4
	.endr
	strh r11, [r0]
	lsr r11, #16
	strb r11, [r0, #2]
	pop {r0, r4-r11, pc}
	.ltorg

function sigtel_scalar_mulsub
	push {r0, r4-r11, lr}
	.irp register, r4, r5, r6, r7, r8, r9, r10, r11
	ldr \register, [r1], #4
	.endr
	mov r12, #0

	/* Each row takes the lower word of its 64 bits of e. */
	.irp row, 0, 1, 2, 3
	ldr lr, [r2, #8 * \row]
	multiply_add lr, r3, (32*\row), r4, r5, r6, r7, r8, r9, r10, r11
	add r12, CARRY
	.endr

	/* Then the upper word. Word 0 of the sum is final, and lends its register meanwhile. */
	push {r4}
	mov lr, #0
	.irp row, 0, 1, 2, 3
	ldr r4, [r2, #8 * \row + 4]
	multiply_add r4, r3, (32*\row), r5, r6, r7, r8, r9, r10, r11, r12
	add lr, CARRY
	.endr
	ldr r4, [sp]
	movs r0, #0
	str r0, [sp], #4
	b.w reduce_sum

#endif
