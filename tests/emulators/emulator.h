/* SPDX-License-Identifier: Apache-2.0 */

/* What machine.py calls in simavr.c and unicorn.c. Addresses are as the ELF file has them. */

#ifndef TESTS_EMULATORS_EMULATOR_H_
#define TESTS_EMULATORS_EMULATOR_H_

#include <stdbool.h>
#include <stdint.h>

struct emulator;

struct outcome {
	uint64_t result;
	/* Cycles on AVR and instructions on Cortex-M, the return included. */
	uint64_t count;
	uint64_t stack;
	/* A hash of the addresses of all instructions, and on a strict Cortex-M of all data. */
	uint64_t trace;
};

/* A call that takes longer has hung. */
#define COUNT_LIMIT 4000000000ULL

static inline void trace_add(struct outcome *outcome, uint64_t address)
{
	outcome->trace = (outcome->trace ^ address) * 0x100000001B3ULL;
}

struct emulator *emulator_open(const char *cpu, bool strict);
void emulator_close(struct emulator *emulator);
bool emulator_write(struct emulator *emulator, uint32_t address, const uint8_t *data,
		    uint32_t size);
bool emulator_read(struct emulator *emulator, uint32_t address, uint8_t *data, uint32_t size);

/* Calls a function, with arguments of the CPU's pointer size. Returns NULL, or what went wrong. */
const char *emulator_call(struct emulator *emulator, struct outcome *outcome, uint32_t function,
			  const uint32_t *arguments, uint32_t count, uint32_t stack_limit);

#endif /* TESTS_EMULATORS_EMULATOR_H_ */
