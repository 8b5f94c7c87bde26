/* SPDX-License-Identifier: Apache-2.0 */

/*
 * Chooses the assembly for the CPU. A build defines SIGTEL_ASM if it assembles the files under
 * arch/, and SIGTEL_SMALL for the size profile, which on Cortex-M is the portable C.
 */

#ifndef SIGTEL_CRYPTO_ARCH_H_
#define SIGTEL_CRYPTO_ARCH_H_

#if defined(SIGTEL_ASM) && defined(__AVR_HAVE_MUL__) && defined(__AVR_HAVE_JMP_CALL__)
#define SIGTEL_AVR 1
#endif

#if defined(SIGTEL_ASM) && !defined(SIGTEL_SMALL) && defined(__ARMEL__) && __ARM_ARCH_PROFILE == 'M'
#define SIGTEL_CORTEX_M 1
#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_UNALIGNED)
#define SIGTEL_ARMV7EM 1
#else
/* The Cortex-M3 too: the time of its long multiplication depends on the operands. */
#define SIGTEL_ARMV6M 1
#endif
#endif

/* For a function with large buffers, which inlining would keep under its caller's later calls. */
#if defined(SIGTEL_SMALL) && defined(__GNUC__)
#define SIGTEL_OWN_FRAME __attribute__((noinline))
#else
#define SIGTEL_OWN_FRAME
#endif

/* Without this note, even an empty assembly file would make a Linux program's stack executable. */
#if defined(__ASSEMBLER__) && defined(__linux__)
/* clang-format off */
.section .note.GNU-stack, "", %progbits
/* clang-format on */
#endif

#endif /* SIGTEL_CRYPTO_ARCH_H_ */
