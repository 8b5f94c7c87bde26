/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_AVR

#include "crypto/arch/avr/common.inc"

/* Runs a macro as often as a register pair says, and returns. Changes no other register. */
.macro each_byte size, body:vararg
#ifndef SIGTEL_SMALL
	rjmp 2f
1:	.rept 8
	\body
	.endr
2:	add_constant \size, -8
	brcc 1b
	add_constant \size, 8
#endif
	rjmp 4f
3:	\body
4:	add_constant \size, -1
	brcc 3b
	ret
.endm

.macro xor_byte
	ld r0, X
	ld r18, Z+
	eor r0, r18
	st X+, r0
.endm

/* blake2s.S relies on these two leaving X and Z past the bytes, and changing only r0 and the size. */
function sigtel_wipe
	movw XL, r24
	each_byte 22, st X+, r1

function sigtel_copy
	movw XL, r24
	movw ZL, r22
	each_byte 20, copy_byte X+, Z+

function sigtel_xor
	movw XL, r24
	movw ZL, r22
	each_byte 20, xor_byte

#endif
