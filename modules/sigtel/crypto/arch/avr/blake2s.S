/* SPDX-License-Identifier: Apache-2.0 */

#include "crypto/arch.h"

#ifdef SIGTEL_AVR

#define B_TURN 3
#define D_TURN 3

#include "crypto/arch/avr/common.inc"
#include "crypto/arch/avr/rounds.inc"

/* The frame, from Y: the working state v, the block m and the chaining value h. */
#define M          64
#define H          128
#define FRAME_SIZE 160

/* Between compressions. During one they are on the stack. */
#define OUT         6
#define COUNT       8
#define PREFIX      10
#define PREFIX_SIZE 12
#define DATA_SIZE   14
#define DATA        16
#define ROOM        18

/* Adds a message word to A. For speed Z points at the block, and for size into sigma. */
.macro add_message word
#ifdef SIGTEL_SMALL
	lpm r0, Z+
	point_x_at r0
#endif
	.irp i, 0, 1, 2, 3
#ifdef SIGTEL_SMALL
	ld r0, X+
#else
	ldd r0, Z + 4 * \word + \i
#endif
	.if \i == 0
	add A, r0
	.else
	adc A + \i, r0
	.endif
	.endr
.endm

.macro mix c, x, y
	add32 A, B
	add_message \x
	xor32 D, 0, A		/* >>> 16: turn 2 */
	add32 \c, D, 2
	xor32 B, 0, \c
	rotate_b_to_t		/* >>> 12: turn 2, and 4 bits back */
	add32 A, T, 2
	add_message \y
	xor32 D, 2, A		/* >>> 8: turn 3 */
	add32 \c, D, 3
	xor32 T, 2, \c		/* >>> 7: turn 3, and 1 bit back */
	lsl T
	rol T + 1
	rol T + 2
	rol T + 3
	adc T, ZERO
.endm

#ifdef SIGTEL_SMALL

.macro offsets words:vararg
	.irp word, \words
	.byte M + 4 * \word
	.endr
.endm

#define ROUND(...) offsets __VA_ARGS__ $

	.section .progmem.sigtel_blake2s, "a", @progbits
sigma:	BLAKE2S_SIGMA(ROUND)
sigma_end:

.macro rounds
	set_pair ZL, sigma
	begin_rounds
1:	step
	cpi ZL, lo8(sigma_end)
	breq 2f
	rjmp 1b
2:
.endm

#else

#define ROUND(...) double_round __VA_ARGS__ $

.macro rounds
	point ZL, M
	begin_rounds
	BLAKE2S_SIGMA(ROUND)
	end_rounds
.endm

#endif

.macro point pair, offset
	movw \pair, YL
	add_constant \pair, \offset
.endm

/* Moves as much of an input to X as ROOM allows. */
.macro take input, size
	movw r20, ROOM
	cp \size, ROOM
	cpc \size + 1, r1
	brsh 1f
	movw r20, \size
1:	sub ROOM, r20
	sub \size, r20
	sbc \size + 1, r1
	add COUNT, r20
	adc COUNT + 1, r1
	movw r24, XL
	movw r22, \input
	call sigtel_copy
	movw \input, ZL
.endm

.macro store_xor_domain
	ld r0, Z+
	eor r0, r18
	st X+, r0
.endm

.macro xor_into_v offset, register
	ldd r0, Y + \offset
	eor r0, \register
	std Y + \offset, r0
.endm

/* Writes h ^ v[0..7] ^ v[8..15], from Z and Y, to X. */
.macro finish_byte
	ld r0, Z+
	ldd r18, Y + 32
	eor r0, r18
	ld r18, Y+
	eor r0, r18
	st X+, r0
.endm

.macro store_first_half_of_h word0, words:vararg
	each_constant_byte r18, "st X+, r18", (\word0^BLAKE2S_PARAMETERS), \words
.endm

/* The byte count has 16 bits, like the address space that holds the input. */
function sigtel_hash
	save_registers
	move_stack -FRAME_SIZE
	movw OUT, r24
	movw PREFIX, r20
	movw PREFIX_SIZE, r18
	clr COUNT
	clr COUNT + 1
	movw ZL, r22
	point XL, H
	store_first_half_of_h BLAKE2S_IV_LOW
	each_constant_byte r18, store_xor_domain, BLAKE2S_IV_HIGH

.Lblock:
	movw XL, YL
	point ZL, H
	repeat 32, r18, copy_byte X+, Z+
	each_constant_byte r18, "st X+, r18", BLAKE2S_IV_LOW, BLAKE2S_IV_HIGH
	set_pair ROOM, 64
	take PREFIX, PREFIX_SIZE
	take DATA, DATA_SIZE
	movw r24, XL
	movw r22, ROOM
	call sigtel_wipe
	xor_into_v 4 * 12, COUNT
	xor_into_v 4 * 12 + 1, COUNT + 1

	/* If no input is left, this is the last block. The T flag remembers that. */
	clt
	mov r0, PREFIX_SIZE
	or r0, PREFIX_SIZE + 1
	or r0, DATA_SIZE
	or r0, DATA_SIZE + 1
	brne 1f
	set
	ldi r18, 0xFF
	.irp i, 0, 1, 2, 3
	xor_into_v 4 * 14 + \i, r18
	.endr
	rjmp 2f
1:	.irp register, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
	push \register
	.endr
2:	push OUT
	push OUT + 1

	rounds

	clr r1
	pop OUT + 1
	pop OUT
	point ZL, H
	movw XL, OUT
	brts 1f
	movw XL, ZL
	.irp register, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8
	pop \register
	.endr
1:	repeat 32, r19, finish_byte
	sbiw YL, 32
	brts 1f
	jmp .Lblock

1:	repeat FRAME_SIZE, r18, st Y+, r1
	move_stack FRAME_SIZE
	restore_and_return

#endif
