# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_ETA)
  sigtel_scheme(eta
    SOURCES eta.c
    SIGNATURE SIGTEL_ETA_SIGNATURE_SIZE
    STACK 640
  )
endif()
