# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_ESEM_DIRECT)
  include(${CMAKE_CURRENT_LIST_DIR}/../esem/shared.cmake)
  sigtel_esem_scheme(esem-direct esem_direct.c)
endif()
