# SPDX-License-Identifier: Apache-2.0

if(CONFIG_SIGTEL_SCHEME_ESEM2)
  sigtel_require_partition(sigtel_table_partition)
  include(${CMAKE_CURRENT_LIST_DIR}/../esem/shared.cmake)
  sigtel_esem_scheme(esem2 esem2.c ports/zephyr.c)
endif()
