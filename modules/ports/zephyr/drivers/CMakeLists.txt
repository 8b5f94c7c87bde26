# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SHARED_UART OR CONFIG_SIGTEL_EMULATED_THERMOMETER)
  zephyr_library_named(sigtel_drivers)
  zephyr_library_sources_ifdef(CONFIG_SIGTEL_SHARED_UART shared_uart.c)
  zephyr_library_sources_ifdef(CONFIG_SIGTEL_EMULATED_THERMOMETER emulated_thermometer.c)
endif()
