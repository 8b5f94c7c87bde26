/* SPDX-License-Identifier: Apache-2.0 */

/* Calls functions on a simulated ATmega2560, and holds them to avr-gcc's calling convention. */

#include <stdlib.h>
#include <string.h>

#include <simavr/sim_avr.h>

#include "emulator.h"

#define DATA_BASE   0x800000
#define OUT_MASK    0xFE0F
#define OUT_SPL     0xBE0D
#define OUT_SPH     0xBE0E
#define RETURN_SIZE 3

struct emulator {
	avr_t *avr;
	bool strict;
};

struct emulator *emulator_open(const char *cpu, bool strict)
{
	struct emulator *emulator = malloc(sizeof(*emulator));

	emulator->avr = avr_make_mcu_by_name(cpu);
	emulator->strict = strict;
	avr_init(emulator->avr);
	return emulator;
}

void emulator_close(struct emulator *emulator)
{
	avr_terminate(emulator->avr);
	free(emulator->avr);
	free(emulator);
}

static uint8_t *locate(avr_t *avr, uint32_t address, uint32_t size)
{
	if (address < DATA_BASE) {
		return address + size <= avr->flashend ? &avr->flash[address] : NULL;
	}
	address -= DATA_BASE;
	return address + size <= avr->ramend + 1U ? &avr->data[address] : NULL;
}

bool emulator_write(struct emulator *emulator, uint32_t address, const uint8_t *data, uint32_t size)
{
	uint8_t *memory = locate(emulator->avr, address, size);

	return memory != NULL && memcpy(memory, data, size) != NULL;
}

bool emulator_read(struct emulator *emulator, uint32_t address, uint8_t *data, uint32_t size)
{
	const uint8_t *memory = locate(emulator->avr, address, size);

	return memory != NULL && memcpy(data, memory, size) != NULL;
}

static uint16_t pair(const uint8_t *bytes)
{
	return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static void set_pair(uint8_t *bytes, uint32_t value)
{
	bytes[0] = (uint8_t)value;
	bytes[1] = (uint8_t)(value >> 8);
}

/* Runs until the return to address 0. */
static const char *run(struct emulator *emulator, struct outcome *outcome, uint32_t stack_limit)
{
	avr_t *avr = emulator->avr;
	avr_cycle_count_t start = avr->cycle;
	/* Between the writes to its halves, the stack pointer means nothing. */
	bool torn = false;

	while (avr->pc != 0) {
		uint16_t opcode = pair(&avr->flash[avr->pc]) & OUT_MASK;
		bool interruptible = avr->sreg[S_I];

		trace_add(outcome, avr->pc);
		if (avr_run(avr) != cpu_Running || avr->cycle - start > COUNT_LIMIT) {
			return "the CPU crashed or hung";
		}
		torn ^= opcode == OUT_SPL || opcode == OUT_SPH;

		uint16_t sp = pair(&avr->data[R_SPL]);

		interruptible = interruptible && avr->sreg[S_I];
		if (torn) {
			if (interruptible) {
				return "the stack pointer was moved with interrupts on";
			}
			continue;
		}
		if (sp < stack_limit || sp > avr->ramend) {
			return "the stack ran into the data";
		}
		if ((uint64_t)(avr->ramend - sp) > outcome->stack) {
			outcome->stack = avr->ramend - sp;
		}
		if (emulator->strict && interruptible) {
			/* What an interrupt handler would do. */
			memset(&avr->data[sp - 31], 0xEE, 32);
		}
	}
	outcome->count = avr->cycle - start;
	return NULL;
}

const char *emulator_call(struct emulator *emulator, struct outcome *outcome, uint32_t function,
			  const uint32_t *arguments, uint32_t count, uint32_t stack_limit)
{
	avr_t *avr = emulator->avr;
	uint8_t *r = avr->data;
	uint8_t before[32];

	for (int i = 0; i < 32; i++) {
		r[i] = i == 1 ? 0 : (uint8_t)(0xA0 + i);
	}
	for (uint32_t i = 0; i < count; i++) {
		set_pair(&r[24 - 2 * i], arguments[i]);
	}
	memcpy(before, r, sizeof(before));
	memset(&r[avr->ramend + 1 - RETURN_SIZE], 0, RETURN_SIZE);
	set_pair(&r[R_SPL], avr->ramend - RETURN_SIZE);
	avr->sreg[S_I] = 1;
	avr->state = cpu_Running;
	avr->pc = 2 * function;

	const char *fault = run(emulator, outcome, stack_limit);

	if (fault != NULL) {
		return fault;
	}
	if (memcmp(&r[1], &before[1], 17) != 0 || pair(&r[28]) != pair(&before[28]) ||
	    pair(&r[R_SPL]) != avr->ramend || !avr->sreg[S_I]) {
		return "a register was not preserved";
	}
	outcome->result = (uint64_t)pair(&r[24]) << 16 | pair(&r[22]);
	return NULL;
}
