/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_ARMV7EM

#include "crypto/arch/thumb.inc"
#include "crypto/arch/armv7em/rounds.inc"

/* The frame: row 2, then a copy of the block. r12 holds one word of row 2. */
#define M          16
#define FRAME_SIZE 80

#define B_OWES 7
#define D_OWES 8

.macro mix a, b, d, x, y
	ldr lr, [sp, #M + 4 * \x]
	add \a, lr
	half_mix \a, \b, r12, \d, B_OWES, D_OWES, 16
	ldr lr, [sp, #M + 4 * \y]
	add \a, lr
	half_mix \a, \b, r12, \d, 12, 16, D_OWES
.endm

.macro exchange old, new
	str r12, [sp, #4 * \old]
	ldr r12, [sp, #4 * \new]
.endm

.macro double_round m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15
	mix A0, B0, D0, \m0, \m1
	exchange 0, 1
	mix A1, B1, D1, \m2, \m3
	exchange 1, 2
	mix A2, B2, D2, \m4, \m5
	exchange 2, 3
	mix A3, B3, D3, \m6, \m7
	mix A1, B2, D0, \m10, \m11
	exchange 3, 2
	mix A0, B1, D3, \m8, \m9
	exchange 2, 1
	mix A3, B0, D2, \m14, \m15
	exchange 1, 0
	mix A2, B3, D1, \m12, \m13
.endm

#define ROUND(...) double_round __VA_ARGS__;

.macro xor_row w, x, y, z
	eor \w, D0
	eor \x, D1
	eor \y, D2
	eor \z, D3
.endm

function sigtel_blake2s_compress
	push {r0, r4-r11, lr}
	sub sp, #FRAME_SIZE
	add r3, sp, #M
	.rept 2
	ldm r0!, {r4-r11}
	stm r3!, {r4-r11}
	.endr
	adr r3, iv
	ldm r3, {r4-r11}
	stm sp, {r4-r7}
	mov r12, r4
	eor D0, r1
	eor D2, r2
	ldm r0, {A0-B3}		/* h follows the block */
	rotate_all (32-B_OWES), B0, B1, B2, B3
	rotate_all (32-D_OWES), D0, D1, D2, D3
	b 1f

	.balign 4
iv:	.word BLAKE2S_IV_LOW, BLAKE2S_IV_HIGH

1:	BLAKE2S_SIGMA(ROUND)

	/* Fold row 3 into row 1, and row 2 into row 0, and both into h. */
	str r12, [sp]
	rotate_all B_OWES, B0, B1, B2, B3
	eor B0, B0, D0, ror #D_OWES
	eor B1, B1, D1, ror #D_OWES
	eor B2, B2, D2, ror #D_OWES
	eor B3, B3, D3, ror #D_OWES
	ldm sp, {D0-D3}
	xor_row A0, A1, A2, A3
	ldr r12, [sp, #FRAME_SIZE]
	add r12, #STATE_H
	ldm r12, {D0-D3}
	xor_row A0, A1, A2, A3
	stm r12!, {A0-A3}
	ldm r12, {D0-D3}
	xor_row B0, B1, B2, B3
	stm r12, {B0-B3}

	mov r12, sp
	.irp register, r0, r1, r2, r3
	movs \register, #0
	.endr
	.rept FRAME_SIZE / 16
	stm r12!, {r0-r3}
	.endr
	add sp, #FRAME_SIZE
	pop {r0, r4-r11, pc}

#endif
