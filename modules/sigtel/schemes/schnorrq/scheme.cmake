# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_SCHNORRQ)
  sigtel_scheme(schnorrq
    SOURCES fourqlib.c psa.c
    SIGNATURE SIGTEL_SCHNORRQ_SIGNATURE_SIZE
    STACK 2304
  )
  zephyr_library_link_libraries_ifdef(CONFIG_MBEDTLS mbedTLS)
  include(${CMAKE_CURRENT_LIST_DIR}/../../../fourqlib/zephyr.cmake)
endif()
