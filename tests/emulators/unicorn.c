/* SPDX-License-Identifier: Apache-2.0 */

/* Calls functions on an emulated Cortex-M, and holds them to the procedure call standard. */

#include <stdlib.h>
#include <string.h>

#include <unicorn/unicorn.h>

#include "emulator.h"

#define FLASH_SIZE 0x100000
#define RAM_BASE   0x20000000
#define RAM_SIZE   0x80000
#define RAM_END    (RAM_BASE + RAM_SIZE)
#define STACK_SIZE 0x10000
#define RETURN     (FLASH_SIZE - 4)
#define PAINT      0xC5

struct emulator {
	uc_engine *uc;
	struct outcome *outcome;
	bool needs_alignment;
	bool misaligned;
	uint8_t *ram;
};

static void on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
	struct outcome *outcome = ((struct emulator *)user)->outcome;

	(void)size;
	trace_add(outcome, address);
	if (++outcome->count > COUNT_LIMIT) {
		uc_emu_stop(uc);
	}
}

static void on_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
		      void *user)
{
	struct emulator *emulator = user;

	(void)uc;
	(void)type;
	(void)value;
	trace_add(emulator->outcome, address);
	emulator->misaligned |= emulator->needs_alignment && address % size != 0;
}

struct emulator *emulator_open(const char *cpu, bool strict)
{
	struct emulator *emulator = calloc(1, sizeof(*emulator));
	bool m0 = strcmp(cpu, "cortex-m0") == 0;
	uc_hook hook;

	emulator->ram = aligned_alloc(4096, RAM_SIZE);
	memset(emulator->ram, 0, RAM_SIZE);
	emulator->needs_alignment = m0;
	uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &emulator->uc);
	uc_ctl_set_cpu_model(emulator->uc, m0 ? UC_CPU_ARM_CORTEX_M0 : UC_CPU_ARM_CORTEX_M4);
	uc_mem_map(emulator->uc, 0, FLASH_SIZE, UC_PROT_READ | UC_PROT_EXEC);
	uc_mem_map_ptr(emulator->uc, RAM_BASE, RAM_SIZE, UC_PROT_READ | UC_PROT_WRITE,
		       emulator->ram);
	uc_hook_add(emulator->uc, &hook, UC_HOOK_CODE, on_instruction, emulator, 1, 0);
	if (strict) {
		uc_hook_add(emulator->uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access,
			    emulator, 1, 0);
	}
	return emulator;
}

void emulator_close(struct emulator *emulator)
{
	uc_close(emulator->uc);
	free(emulator->ram);
	free(emulator);
}

bool emulator_write(struct emulator *emulator, uint32_t address, const uint8_t *data, uint32_t size)
{
	return uc_mem_write(emulator->uc, address, data, size) == UC_ERR_OK;
}

bool emulator_read(struct emulator *emulator, uint32_t address, uint8_t *data, uint32_t size)
{
	return uc_mem_read(emulator->uc, address, data, size) == UC_ERR_OK;
}

static uint32_t get(uc_engine *uc, int id)
{
	uint32_t value;

	uc_reg_read(uc, id, &value);
	return value;
}

static void set(uc_engine *uc, int id, uint32_t value)
{
	uc_reg_write(uc, id, &value);
}

const char *emulator_call(struct emulator *emulator, struct outcome *outcome, uint32_t function,
			  const uint32_t *arguments, uint32_t count, uint32_t stack_limit)
{
	uc_engine *uc = emulator->uc;
	uint8_t *stack = &emulator->ram[RAM_SIZE - STACK_SIZE];
	uint32_t sp = RAM_END - 32;
	uint32_t untouched = 0;

	if (stack_limit > RAM_END - STACK_SIZE) {
		return "the stack ran into the data";
	}
	memset(stack, PAINT, STACK_SIZE);
	for (int i = 0; i < 13; i++) {
		set(uc, UC_ARM_REG_R0 + i, i < 4 && i < (int)count ? arguments[i] : 0xA0A0A000 + i);
	}
	if (count > 4) {
		uc_mem_write(uc, sp, &arguments[4], 4 * (count - 4));
	}
	set(uc, UC_ARM_REG_SP, sp);
	set(uc, UC_ARM_REG_LR, RETURN | 1);
	emulator->outcome = outcome;
	emulator->misaligned = false;

	uc_err error = uc_emu_start(uc, function | 1, RETURN, 0, 0);

	if (error != UC_ERR_OK) {
		return uc_strerror(error);
	}
	if (get(uc, UC_ARM_REG_PC) != RETURN) {
		return "the CPU hung";
	}
	if (emulator->misaligned) {
		return "an access was not aligned";
	}
	for (int i = 4; i < 12; i++) {
		if (get(uc, UC_ARM_REG_R0 + i) != 0xA0A0A000 + i || get(uc, UC_ARM_REG_SP) != sp) {
			return "a register was not preserved";
		}
	}
	while (untouched < STACK_SIZE - 32 && stack[untouched] == PAINT) {
		untouched++;
	}
	outcome->stack = STACK_SIZE - 32 - (untouched & ~3U);
	outcome->result = get(uc, UC_ARM_REG_R0);
	return NULL;
}
