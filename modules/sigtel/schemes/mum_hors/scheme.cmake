# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_MUM_HORS)
  sigtel_scheme(mum-hors
    SOURCES mum_hors.c bitmap.c ../hors/subset.c
    SIGNATURE SIGTEL_MUM_HORS_SIGNATURE_SIZE
    CHECKPOINT SIGTEL_MUM_HORS_STATE_SIZE
    STACK 640
  )
endif()
