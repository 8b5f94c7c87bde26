# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_SEMECS)
  sigtel_scheme(semecs SOURCES semecs.c SIGNATURE SIGTEL_SEMECS_SIGNATURE_SIZE STACK 368)
endif()
