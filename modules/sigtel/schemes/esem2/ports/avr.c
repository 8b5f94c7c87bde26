/* SPDX-License-Identifier: Apache-2.0 */

/*
 * ESEM2's table in the ATmega2560's program memory, where a programmer puts it. Room for eight
 * parties ends where the largest boot section starts.
 */

#include <avr/io.h>

#include <sigtel/schemes/esem2.h>

#define TABLE_ADDRESS 0x36000UL

int sigtel_esem2_read(uint8_t entry[SIGTEL_ESEM2_ENTRY_SIZE], const struct sigtel_key *key,
		      uint16_t number)
{
	uint16_t address = (uint16_t)TABLE_ADDRESS + number * SIGTEL_ESEM2_ENTRY_SIZE;

	(void)key;
	RAMPZ = (uint8_t)(TABLE_ADDRESS >> 16);
	/* Unrolled, a byte takes 5 cycles, against memcpy_PF()'s 9. */
	__asm__ volatile(".rept %2\n"
			 "elpm __tmp_reg__, Z+\n"
			 "st X+, __tmp_reg__\n"
			 ".endr"
			 : "+z"(address), "+x"(entry)
			 : "n"(SIGTEL_ESEM2_ENTRY_SIZE)
			 : "memory");
	return SIGTEL_OK;
}

/* Only a boot loader can write program memory. */
int sigtel_esem2_write(const struct sigtel_key *key, uint16_t entries)
{
	(void)key;
	(void)entries;
	return SIGTEL_ETABLE;
}
