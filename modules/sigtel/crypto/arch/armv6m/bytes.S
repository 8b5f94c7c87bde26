/* SPDX-License-Identifier: Apache-2.0 */

/* These serve every Cortex-M. They move words where the CPU and the addresses allow. */

#include "crypto/arch.h"

#ifdef SIGTEL_CORTEX_M

#include "crypto/arch/thumb.inc"

/* Runs a macro for as long as `size` has `step` bytes left. */
.macro while_left size, step, body:vararg
	subs \size, #\step
	blo 2f
1:	\body
	subs \size, #\step
	bhs 1b
2:	adds \size, #\step
.endm

/* Branches unless both r0 and r1 suit word accesses. */
.macro unless_words label
#ifndef __ARM_FEATURE_UNALIGNED
	movs r3, r0
	orrs r3, r1
	lsls r3, #30
	bne \label
#endif
.endm

.macro wipe_16
	stm r0!, {r2, r3}
	stm r0!, {r2, r3}
.endm

function sigtel_wipe
	movs r2, #0
	lsls r3, r0, #30
	bne 4f
	while_left r1, 16, wipe_16
	b 4f
3:	strb r2, [r0, r1]
4:	subs r1, #1
	bhs 3b
	bx lr

.macro copy_8
#ifdef __ARM_FEATURE_UNALIGNED
	.rept 2
	ldr r3, [r1], #4
	str r3, [r0], #4
	.endr
#else
	.rept 2
	ldm r1!, {r3}
	stm r0!, {r3}
	.endr
#endif
.endm

function sigtel_copy
	unless_words 4f
	while_left r2, 8, copy_8
	b 4f
3:	ldrb r3, [r1, r2]
	strb r3, [r0, r2]
4:	subs r2, #1
	bhs 3b
	bx lr

.macro xor_4
	ldr r3, [r0]
	ldr r4, [r1]
	eors r3, r4
	str r3, [r0]
	adds r0, #4
	adds r1, #4
.endm

function sigtel_xor
	push {r4, lr}
	unless_words 4f
	while_left r2, 4, xor_4
	b 4f
3:	ldrb r3, [r0, r2]
	ldrb r4, [r1, r2]
	eors r3, r4
	strb r3, [r0, r2]
4:	subs r2, #1
	bhs 3b
	pop {r4, pc}

#endif
