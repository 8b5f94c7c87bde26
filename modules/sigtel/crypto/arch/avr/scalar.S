/* SPDX-License-Identifier: Apache-2.0 */

/* scalar.c, a byte at a time. A sum has 39 bytes, and anything below 2 q has 31. */

#include "crypto/arch.h"

#ifdef SIGTEL_AVR

#include "crypto/arch/avr/common.inc"

#define SCALAR_SIZE 31
#define SUM_BYTES   39
#define SUM_SIZE    40

#define FACTOR  2	/* 9 registers */
#define WINDOW  11	/* 9 registers */
#define COLUMN  20	/* 3 registers */
#define ZERO    23
#define COUNTER 24
#define ROWS    25

	.section .progmem.sigtel_scalar, "a", @progbits
minus_order:
	.long SCALAR_MINUS_ORDER

/*
 * multiply_add: adds the 31 bytes at Z, read by `fetch`, times `width` bytes in FACTOR to the sum at
 * Y. The lowest `columns` bytes of the result are right. It leaves Z past its bytes.
 */
#ifdef SIGTEL_SMALL

.macro multiply_add fetch, width, columns
	ldi COUNTER, SUM_SIZE - SCALAR_SIZE	/* bytes above the product of this round */
	rjmp 2f
1:	sbiw ZL, SCALAR_SIZE
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	mov FACTOR + \i, FACTOR + \i + 1
	.endr
2:	clr COLUMN
	ldi COLUMN + 1, SCALAR_SIZE
3:	\fetch r0, Z+
	mul r0, FACTOR
	ld WINDOW, Y
	add r0, WINDOW
	adc r1, ZERO
	add r0, COLUMN
	adc r1, ZERO
	st Y+, r0
	mov COLUMN, r1
	dec COLUMN + 1
	brne 3b
	mov COLUMN + 1, COUNTER
4:	ld r0, Y		/* the carry flag is clear */
	adc r0, COLUMN
	st Y+, r0
	clr COLUMN
	dec COLUMN + 1
	brne 4b
	dec COUNTER
	sub YL, COUNTER		/* to one byte above this round's start */
	sbc YH, ZERO
	sbiw YL, SCALAR_SIZE
	cpi COUNTER, SUM_SIZE - SCALAR_SIZE - \width
	brne 1b
	sbiw YL, \width
.endm

#else

/* By columns. WINDOW holds the last `width` bytes from Z, and COLUMN's registers take turns. */
.macro multiply_add fetch, width, columns
	clr COLUMN + 1
	.set k, 0
	.rept \columns
	.set low, COLUMN + k % 3
	.set middle, COLUMN + (k + 1) % 3
	.set high, COLUMN + (k + 2) % 3
	.if k == 0
	ld low, Y
	.else
	ldd r0, Y + k
	add low, r0
	adc middle, ZERO
	.endif
	clr high
	.if k < SCALAR_SIZE
	\fetch WINDOW + k % \width, Z+
	.endif
	.set j, 0
	.rept \width
	.if j <= k && k - j < SCALAR_SIZE
	mul FACTOR + j, WINDOW + (k - j) % \width
	add low, r0
	.if k + 1 < \columns
	adc middle, r1
	.endif
	.if k + 2 < \columns
	adc high, ZERO
	.endif
	.endif
	.set j, j + 1
	.endr
	std Y + k, low
	.set k, k + 1
	.endr
.endm

#endif

.macro add_byte
	ld r0, X+
	ld r18, Z
	adc r18, r0
	st Z+, r18
.endm

.macro carry_byte
	ld r18, Z
	adc r18, r1
	st Z+, r18
.endm

function sigtel_scalar_add
	movw ZL, r24
	movw XL, r22
	clc
	repeat 32, r19, add_byte
	repeat (SUM_BYTES-32), r19, carry_byte
	ret

.macro try_byte
	ld r0, Y+
	lpm r1, Z+
	adc r0, r1
.endm

.macro output_byte
	ld r0, Y
	st Y+, ZERO
	lpm r1, Z+
	and r1, COLUMN
	adc r0, r1
	st X+, r0
.endm

/* Writes the sum at Y, mod q, to X, and wipes the sum. ZERO must be set. */
	.section .text.sigtel_scalar_reduce_sum, "ax", @progbits
reduce_sum:
	/* The quotient. As SCALAR_RECIPROCAL is 49 * 32, it is (bytes 30 to 38) * 49 >> 11. */
	ldi COLUMN, SCALAR_RECIPROCAL / 32
	ldd r0, Y + 30
	mul r0, COLUMN
	mov FACTOR, r1
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	ldd r0, Y + 31 + \i
	mul r0, COLUMN
	add FACTOR + \i, r0
	adc r1, ZERO
	mov FACTOR + \i + 1, r1
	.endr
	ldi COUNTER, 3
1:	lsr FACTOR + 8
	.irp i, 7, 6, 5, 4, 3, 2, 1, 0
	ror FACTOR + \i
	.endr
	dec COUNTER
	brne 1b

	set_pair ZL, minus_order
	multiply_add lpm, 9, SCALAR_SIZE

	/* Subtract q once more, if adding 2^248 - q carries. */
	sbiw ZL, SCALAR_SIZE	/* clears the carry flag */
	repeat SCALAR_SIZE, COUNTER, try_byte
	sbc COLUMN, COLUMN
	sbiw YL, SCALAR_SIZE
	sbiw ZL, SCALAR_SIZE
	repeat SCALAR_SIZE, COUNTER, output_byte
	repeat (SUM_SIZE-SCALAR_SIZE), COUNTER, st Y+, ZERO
	ret

function sigtel_scalar_finish
	save_registers
	movw XL, r24
	movw YL, r22
	clr ZERO
	call reduce_sum
	restore_and_return

function sigtel_scalar_mulsub
	save_registers
	move_stack -SUM_SIZE
	push r24
	push r25
	movw XL, YL
	movw ZL, r22
	repeat 32, COUNTER, copy_byte X+, Z+
	repeat (SUM_SIZE-32), COUNTER, st X+, r1
	movw XL, r20
	movw ZL, r18
	clr ZERO

	ldi ROWS, 4
.Lrow:	.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	ld FACTOR + \i, X+
	.endr
	multiply_add ld, 8, SUM_BYTES
	adiw ZL, 1
	dec ROWS
	breq 1f
	rjmp .Lrow

1:	pop XH
	pop XL
	call reduce_sum
	move_stack SUM_SIZE
	restore_and_return

#endif
