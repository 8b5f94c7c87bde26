# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_HORS)
  sigtel_scheme(hors
    SOURCES hors.c subset.c
    SIGNATURE SIGTEL_HORS_SIGNATURE_SIZE
    STACK 640
  )
endif()
