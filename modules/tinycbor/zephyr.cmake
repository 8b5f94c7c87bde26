# SPDX-License-Identifier: Apache-2.0

# Adds tinycbor's encoder to the current Zephyr library. Upstream is not a Zephyr module.

sigtel_find_project(TINYCBOR_DIR tinycbor src/cbor.h)
zephyr_library_sources(${TINYCBOR_DIR}/src/cborencoder.c)
target_include_directories(${ZEPHYR_CURRENT_LIBRARY} SYSTEM PRIVATE ${TINYCBOR_DIR}/src)
zephyr_library_compile_definitions(
  CBOR_ENCODER_WRITER_CONTROL=-1 CBOR_NO_FLOATING_POINT CBOR_NO_HALF_FLOAT_TYPE)
set_source_files_properties(${TINYCBOR_DIR}/src/cborencoder.c
  PROPERTIES COMPILE_DEFINITIONS NDEBUG COMPILE_OPTIONS -w)
