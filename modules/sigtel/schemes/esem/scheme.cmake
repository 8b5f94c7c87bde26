# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_ESEM)
  include(${CMAKE_CURRENT_LIST_DIR}/shared.cmake)
  sigtel_esem_scheme(esem esem.c)
endif()
