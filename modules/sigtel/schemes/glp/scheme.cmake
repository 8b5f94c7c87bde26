# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_GLP)
  if(NOT CONFIG_SIGTEL_GLP_ALLOW_RESEARCH)
    message(FATAL_ERROR "sigtel: glp is for research only, with under 100 bits of security. "
      "To use it anyway, add CONFIG_SIGTEL_GLP_ALLOW_RESEARCH=y.")
  endif()
  sigtel_scheme(glp
    SOURCES glp.c ring.c shared.c
    SIGNATURE SIGTEL_GLP_SIGNATURE_SIZE
    STACK 1024
    PROVISION --allow-research
  )
  zephyr_compile_definitions(
    SIGTEL_GLP_ALLOW_RESEARCH SIGTEL_GLP_COUPON_PARTS=${CONFIG_SIGTEL_GLP_COUPON_PARTS})
  zephyr_compile_definitions_ifdef(CONFIG_SIGTEL_GLP_ON_THE_FLY SIGTEL_GLP_ON_THE_FLY)
endif()
