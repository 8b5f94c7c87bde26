/* SPDX-License-Identifier: Apache-2.0 */

/*
 * avr-gcc passes arguments in r25:r24 and downwards, expects r2-r17 and Y back unchanged, and
 * keeps zero in r1. Its interrupt handlers clear r1 for themselves, so MUL may use it meanwhile.
 */

#include "crypto/constants.h"

#define SPL  0x3D
#define SPH  0x3E
#define SREG 0x3F

#define XL 26
#define XH 27
#define YL 28
#define YH 29
#define ZL 30
#define ZH 31

.macro function name
	.section .text.\name, "ax", @progbits
	.global \name
	.type \name, @function
\name:
.endm

.macro save_registers
	.irp register, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29
	push \register
	.endr
.endm

.macro restore_and_return
	.irp register, 29, 28, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2
	pop \register
	.endr
	clr r1
	ret
.endm

.macro add_constant pair, constant
	subi \pair, lo8(-(\constant))
	sbci \pair + 1, hi8(-(\constant))
.endm

.macro set_pair pair, constant
	ldi \pair, lo8(\constant)
	ldi \pair + 1, hi8(\constant)
.endm

/* Adds to the stack pointer, and points Y at the top of the stack. */
.macro move_stack bytes
	in YL, SPL
	in YH, SPH
	add_constant YL, \bytes
	in r0, SREG
	cli
	out SPH, YH
	out SREG, r0	/* takes effect after the next instruction */
	out SPL, YL
	adiw YL, 1
.endm

/* Runs a macro several times: unrolled for speed, or as a loop. Both keep the carry flag. */
.macro repeat times, counter, body:vararg
#ifdef SIGTEL_SMALL
	ldi \counter, \times
.Lrepeat\@:
	\body
	dec \counter
	brne .Lrepeat\@
#else
	.rept \times
	\body
	.endr
#endif
.endm

.macro copy_byte to, from
	ld r0, \from
	st \to, r0
.endm

/* Runs a macro on each byte of some constant words, with the byte in a register. */
.macro each_constant_byte register, body, words:vararg
	.irp word, \words
	.irp shift, 0, 8, 16, 24
	ldi \register, lo8((\word) >> \shift)
	\body
	.endr
	.endr
.endm
