/* SPDX-License-Identifier: Apache-2.0 */

/* The AVR's EEPROM as flash. Enable the brown-out detector, or low voltage can corrupt any byte. */

#ifndef SIGTEL_AVR_EEPROM_H_
#define SIGTEL_AVR_EEPROM_H_

#include <sigtel/flash.h>

extern struct sigtel_flash sigtel_avr_eeprom;

#endif /* SIGTEL_AVR_EEPROM_H_ */
