/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_ARMV7EM

#include "crypto/arch/thumb.inc"
#include "crypto/arch/armv7em/rounds.inc"

/* Two words of row 2 are in r12 and lr at any time. The arguments lie above the row. */
#define FRAME_SIZE 16
#define OUT        FRAME_SIZE
#define KEY        (FRAME_SIZE + 4)
#define DOMAIN     (FRAME_SIZE + 8)

#define B_OWES (32 - 7)
#define D_OWES (32 - 8)

.macro mix a, b, c, d
	half_mix \a, \b, \c, \d, B_OWES, D_OWES, 16
	half_mix \a, \b, \c, \d, (32-12), 16, D_OWES
.endm

.macro double_round
	mix A0, B0, r12, D0
	mix A1, B1, lr, D1
	strd r12, lr, [sp]
	ldrd r12, lr, [sp, #8]
	mix A2, B2, r12, D2
	mix A3, B3, lr, D3
	mix A0, B1, r12, D3
	mix A1, B2, lr, D0
	strd r12, lr, [sp, #8]
	ldrd r12, lr, [sp]
	mix A2, B3, r12, D1
	mix A3, B0, lr, D2
.endm

/* Writes the sums of the input words at r12 and some registers to lr. Uses A0. */
.macro output owes, registers:vararg
	.irp register, \registers
	ldr A0, [r12], #4
	.if \owes
	add A0, A0, \register, ror #\owes
	.else
	add A0, A0, \register
	.endif
	str A0, [lr], #4
	.endr
.endm

	.section .rodata.sigtel_chacha, "a", %progbits
	.balign 4
constants:
	.word CHACHA_CONSTANTS

function sigtel_prf
	push {r0-r2, r4-r11, lr}
	sub sp, #FRAME_SIZE
	load_all r2, D0, D1, D2, D3
	load_all r1, B0, B1, B2, B3, r12, lr, r2, r3
	strd r2, r3, [sp, #8]
	ldr r0, =constants
	ldm r0, {A0-A3}
	rotate_all (32-B_OWES), B0, B1, B2, B3
	rotate_all (32-D_OWES), D0, D1, D2, D3

	.rept CHACHA_DOUBLE_ROUNDS
	double_round
	.endr

	strd r12, lr, [sp]
	ldr r12, =constants
	ldr lr, [r12], #4
	add A0, lr
	ldr lr, [sp, #OUT]
	str A0, [lr], #4
	output 0, A1, A2, A3
	ldr r12, [sp, #KEY]
	output B_OWES, B0, B1, B2, B3
	ldm sp, {B0-B3}
	output 0, B0, B1, B2, B3
	ldr r12, [sp, #DOMAIN]
	output D_OWES, D0, D1, D2, D3

	movs r0, #0
	strd r0, r0, [sp]
	strd r0, r0, [sp, #8]
	add sp, #FRAME_SIZE + 12
	pop {r4-r11, pc}
	.ltorg

#endif
