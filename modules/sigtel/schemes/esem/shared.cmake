# SPDX-License-Identifier: Apache-2.0

# sigtel_esem_scheme(<name> <source>...)
function(sigtel_esem_scheme name)
  sigtel_scheme(${name}
    SOURCES ${ARGN} ../esem/shared.c
    SIGNATURE SIGTEL_ESEM_SIGNATURE_SIZE
    STACK 768
    PROVISION --parties ${CONFIG_SIGTEL_ESEM_PARTIES}
  )
  zephyr_compile_definitions(SIGTEL_ESEM_PARTIES_MAX=${CONFIG_SIGTEL_ESEM_PARTIES})
endfunction()
