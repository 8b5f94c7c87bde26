# SPDX-License-Identifier: Apache-2.0

# Adds FourQlib to the current Zephyr library. West cannot fetch the tree that sigtel pins, which
# comes from a crate.

get_filename_component(sigtel_root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
zephyr_get(FOURQLIB_DIR SYSBUILD GLOBAL)
set_ifndef(FOURQLIB_DIR ${sigtel_root}/build/third-party/fourqlib)
if(NOT EXISTS ${FOURQLIB_DIR}/fourq/FourQ_api.h)
  message(FATAL_ERROR "SchnorrQ needs FourQlib. Run '${sigtel_root}/scripts/fetch-fourqlib "
    "${FOURQLIB_DIR}', or set FOURQLIB_DIR to where that script has put it.")
endif()

zephyr_library_include_directories(${CMAKE_CURRENT_LIST_DIR})
target_include_directories(${ZEPHYR_CURRENT_LIBRARY} SYSTEM PRIVATE ${FOURQLIB_DIR})
zephyr_library_sources(${CMAKE_CURRENT_LIST_DIR}/library.c ${CMAKE_CURRENT_LIST_DIR}/recode.c)
set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/library.c APPEND PROPERTY COMPILE_OPTIONS
  -fno-strict-aliasing)
