/* SPDX-License-Identifier: Apache-2.0 */

/*
 * What ChaCha and BLAKE2s share: a 4 x 4 state of words at Y, mixed by columns and by diagonals.
 *
 * A word sits in four registers. Rotating it by whole bytes costs nothing: with a turn of t, byte i
 * is in register (i + t) mod 4, which is a rotation right by 8 t.
 *
 * The including file defines `mix c, x, y`. It mixes A, B, register word c and D with message words
 * x and y, and leaves b in T with turn B_TURN and d in D with turn D_TURN.
 */

#define A 2
#define B 6
#define T 10
#define D 14
#define C 18

#ifdef SIGTEL_SMALL
#define SIXTEEN 22
#define ZERO    23
#define OFFSET  24
#define STEP    25
#else
#define C2      22
#define SIXTEEN 26
#define ZERO    27
#endif

.macro add32 x, y, y_turn=0
	add \x, \y + \y_turn
	.irp i, 1, 2, 3
	adc \x + \i, \y + ((\i + \y_turn) & 3)
	.endr
.endm

.macro xor32 x, x_turn, y
	.irp i, 0, 1, 2, 3
	eor \x + ((\i + \x_turn) & 3), \y + \i
	.endr
.endm

/* T = B rotated left by 4 bits. The multiplier does it in 14 cycles, where shifts take 20. */
.macro rotate_b_to_t
	mul B, SIXTEEN
	movw T, r0
	mul B + 2, SIXTEEN
	movw T + 2, r0
	mul B + 1, SIXTEEN
	or T + 1, r0
	or T + 2, r1
	mul B + 3, SIXTEEN
	or T + 3, r0
	or T, r1
.endm

#ifdef SIGTEL_SMALL

.macro point_x_at offset
	movw XL, YL
	add XL, \offset
	adc XH, ZERO
.endm

/* Bits 2 and 3 of STEP are the column, and bit 4 is set on diagonals. */
.macro point_x_at_row row
	.if \row == 0
	mov OFFSET, STEP
	.else
	sbrc STEP, 4
	subi OFFSET, -4
	.endif
	andi OFFSET, 12
	ori OFFSET, 16 * \row
	point_x_at OFFSET
.endm

.macro load_row x, row
	point_x_at_row \row
	.irp i, 0, 1, 2, 3
	ld \x + \i, X+
	.endr
.endm

.macro store_row x, row, turn=0
	point_x_at_row \row
	.irp i, 0, 1, 2, 3
	st X+, \x + ((\i + \turn) & 3)
	.endr
.endm

.macro begin_rounds
	ldi SIXTEEN, 16
	clr ZERO
	clr STEP
.endm

/* One of the eight mixes of a double round. */
.macro step
	load_row A, 0
	load_row B, 1
	load_row C, 2
	load_row D, 3
	mix C
	store_row A, 0
	store_row T, 1, B_TURN
	store_row C, 2
	store_row D, 3, D_TURN
	subi STEP, -4
.endm

#else

.macro load x, word
	.irp i, 0, 1, 2, 3
	ldd \x + \i, Y + 4 * \word + \i
	.endr
.endm

.macro store x, word, turn=0
	.irp i, 0, 1, 2, 3
	std Y + 4 * \word + \i, \x + ((\i + \turn) & 3)
	.endr
.endm

.macro mix_words c, b_word, d_word, x, y
	load B, \b_word
	load D, \d_word
	mix \c, \x, \y
	store T, \b_word, B_TURN
	store D, \d_word, D_TURN
.endm

.macro exchange x, old_word, new_word
	store \x, \old_word
	load \x, \new_word
.endm

/* Words 2, 10 and 8 stay in registers between double rounds. */
.macro begin_rounds
	ldi SIXTEEN, 16
	clr ZERO
	load A, 2
	load C, 10
	load C2, 8
.endm

.macro end_rounds
	store A, 2
	store C, 10
	store C2, 8
.endm

/* The order of the mixes lets three words pass in registers from each half to the next. */
.macro double_round m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15
	mix_words C, 6, 14, \m4, \m5		/* 2, 6, 10, 14 */
	exchange A, 2, 0
	mix_words C2, 4, 12, \m0, \m1		/* 0, 4, 8, 12 */
	exchange A, 0, 1
	exchange C, 10, 9
	exchange C2, 8, 11
	mix_words C, 5, 13, \m2, \m3		/* 1, 5, 9, 13 */
	exchange A, 1, 3
	mix_words C2, 7, 15, \m6, \m7		/* 3, 7, 11, 15 */

	mix_words C, 4, 14, \m14, \m15		/* 3, 4, 9, 14 */
	exchange A, 3, 1
	mix_words C2, 6, 12, \m10, \m11		/* 1, 6, 11, 12 */
	exchange A, 1, 0
	exchange C, 9, 10
	exchange C2, 11, 8
	mix_words C, 5, 15, \m8, \m9		/* 0, 5, 10, 15 */
	exchange A, 0, 2
	mix_words C2, 7, 13, \m12, \m13		/* 2, 7, 8, 13 */
.endm

#endif
