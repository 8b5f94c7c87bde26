# SPDX-License-Identifier: Apache-2.0

# samples/telemetry, with what an application adds for a link of its own or for TLS.

cmake_minimum_required(VERSION 3.20.0)

get_filename_component(sample ../../../samples/telemetry ABSOLUTE)
set(SNIPPET sigtel)
set(KCONFIG_ROOT ${sample}/Kconfig)
set(DTC_OVERLAY_FILE ${sample}/app.overlay)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(sigtel_links)

target_sources(app PRIVATE ${sample}/src/main.c)
target_sources_ifdef(CONFIG_SIGTEL_LINK_CUSTOM app PRIVATE src/radio.c)

if(CONFIG_SIGTEL_TLS)
  # The server's certificate is its own authority.
  execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${CMAKE_BINARY_DIR} ERROR_QUIET
    COMMAND openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout server.key
      -subj /CN=${CONFIG_SIGTEL_SERVER_HOST} -outform DER -out server.der)
  generate_inc_file_for_target(app ${CMAKE_BINARY_DIR}/server.der
    ${ZEPHYR_BINARY_DIR}/include/generated/server.der.inc)
  target_sources(app PRIVATE src/credentials.c)
endif()
