/* SPDX-License-Identifier: Apache-2.0 */

/*
 * What ChaCha and BLAKE2s share: a 4 x 4 state of words at the stack pointer. The including file
 * defines `mix x, y`, which mixes A, B, C and D with message words x and y.
 */

#define A r0
#define B r1
#define C r2
#define D r3

/* `holds` and `keeps` say that A is left in its register by the last mix, or for the next. */
.macro mix_words a, b, c, d, x, y, holds=0, keeps=0
	.if !\holds
	ldr A, [sp, #4 * \a]
	.endif
	ldr B, [sp, #4 * \b]
	ldr C, [sp, #4 * \c]
	ldr D, [sp, #4 * \d]
	mix \x, \y
	.if !\keeps
	str A, [sp, #4 * \a]
	.endif
	str B, [sp, #4 * \b]
	str C, [sp, #4 * \c]
	str D, [sp, #4 * \d]
.endm

/* Word 0 is in A before and after. */
.macro double_round m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15
	mix_words 0, 4, 8, 12, \m0, \m1, holds=1
	mix_words 1, 5, 9, 13, \m2, \m3
	mix_words 2, 6, 10, 14, \m4, \m5
	mix_words 3, 7, 11, 15, \m6, \m7, keeps=1
	mix_words 3, 4, 9, 14, \m14, \m15, holds=1
	mix_words 2, 7, 8, 13, \m12, \m13
	mix_words 1, 6, 11, 12, \m10, \m11
	mix_words 0, 5, 10, 15, \m8, \m9, keeps=1
.endm

.macro copy_16 to, from
	ldm \from!, {r4-r7}
	stm \to!, {r4-r7}
.endm

/* Wipes and releases the top of the stack. */
.macro release bytes
	mov r0, sp
	.irp register, r1, r2, r3, r4
	movs \register, #0
	.endr
	.rept \bytes / 16
	stm r0!, {r1-r4}
	.endr
	add sp, #\bytes
.endm
