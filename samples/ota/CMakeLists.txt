# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.20.0)

# As "west build -S sigtel" would.
set(SNIPPET sigtel)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(sigtel_ota)

target_sources(app PRIVATE src/main.c)
