/* SPDX-License-Identifier: Apache-2.0 */

/*
 * What ChaCha and BLAKE2s share. Rows 0, 1 and 3 of the state fill r0 to r11, and row 2 is at the
 * stack pointer. No instruction is spent on a rotation: a word of row 1 or 3 stays unrotated, and
 * each instruction that reads it rotates it on the way.
 */

#define A0 r0
#define A1 r1
#define A2 r2
#define A3 r3
#define B0 r4
#define B1 r5
#define B2 r6
#define B3 r7
#define D0 r8
#define D1 r9
#define D2 r10
#define D3 r11

/* Half a mix. b and d owe the right rotations b_owes and d_owes, and d then owes d_next. */
.macro half_mix a, b, c, d, b_owes, d_owes, d_next
	add \a, \a, \b, ror #\b_owes
	eor \d, \a, \d, ror #\d_owes
	add \c, \c, \d, ror #\d_next
	eor \b, \c, \b, ror #\b_owes
.endm

.macro rotate_all bits, registers:vararg
	.irp register, \registers
	ror \register, \register, #\bits
	.endr
.endm

/* Loads the words at a pointer that may be unaligned, and steps past them. */
.macro load_all pointer, registers:vararg
	.irp register, \registers
	ldr \register, [\pointer], #4
	.endr
.endm
