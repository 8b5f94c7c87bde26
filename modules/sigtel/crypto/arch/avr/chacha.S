/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_AVR

#define B_TURN 2
#define D_TURN 1

#include "crypto/arch/avr/common.inc"
#include "crypto/arch/avr/rounds.inc"

.macro mix c, x, y
	add32 A, B
	xor32 D, 0, A		/* <<< 16: turn 2 */
	add32 \c, D, 2
	xor32 B, 0, \c
	rotate_b_to_t		/* <<< 12: 4 bits, and turn 3 */
	add32 A, T, 3
	xor32 D, 2, A		/* <<< 8: turn 1 */
	add32 \c, D, 1
	xor32 T, 3, \c		/* <<< 7: turn 2, and 1 bit back */
	bst T, 0
	lsr T + 3
	ror T + 2
	ror T + 1
	ror T
	bld T + 3, 7
.endm

/* Adds r18 to r21 to the word at Y, and steps past it. */
.macro add_word
	.irp i, 0, 1, 2, 3
	ld r0, Y
	.if \i == 0
	add r0, 18
	.else
	adc r0, 18 + \i
	.endif
	st Y+, r0
	.endr
.endm

.macro add_word_at_z
	.irp i, 0, 1, 2, 3
	ld 18 + \i, Z+
	.endr
	add_word
.endm

/* The state is built and mixed in the output, so nothing is left to wipe. */
function sigtel_prf
	save_registers
	.irp register, 20, 21, 22, 23
	push \register
	.endr
	movw YL, r24
	movw XL, r24
	each_constant_byte r18, "st X+, r18", CHACHA_CONSTANTS
	movw ZL, r22
	repeat 32, r18, copy_byte X+, Z+
	movw ZL, r20
	repeat 16, r18, copy_byte X+, Z+

	begin_rounds
#ifdef SIGTEL_SMALL
1:	step
	cpi STEP, 4 * 8 * CHACHA_DOUBLE_ROUNDS
	breq 2f
	rjmp 1b
2:
#else
	ldi ZL, CHACHA_DOUBLE_ROUNDS
1:	double_round
	dec ZL
	breq 2f
	rjmp 1b
2:	end_rounds
#endif

	.irp word, CHACHA_CONSTANTS
	set_pair 18, \word & 0xFFFF
	set_pair 20, \word >> 16
	add_word
	.endr
	pop ZH
	pop ZL
	repeat 8, r22, add_word_at_z
	pop ZH
	pop ZL
	repeat 4, r22, add_word_at_z
	restore_and_return

#endif
