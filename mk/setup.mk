# Debian packages, the virtual environment and the native extension.

PYTHON ?= python3
VENV := .venv
PY := $(VENV)/bin/python
PIP := $(PY) -m pip install --quiet

BASE_PACKAGES := build-essential ca-certificates python3-dev python3-venv
AVR_PACKAGES := avr-libc gcc-avr libelf-dev libsimavr-dev
TEST_PACKAGES := $(AVR_PACKAGES)

CORE := modules/sigtel
CORE_HEADERS := $(shell find $(CORE) -name '*.h')
CORE_INCLUDES := -I$(CORE)/include -I$(CORE)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Werror

.PHONY: base-packages avr-packages test-packages install dev

base-packages:
	@scripts/install-packages $(BASE_PACKAGES)

avr-packages: base-packages
	@scripts/install-packages $(AVR_PACKAGES)

test-packages: avr-packages
	@scripts/install-packages $(TEST_PACKAGES)

$(VENV)/.build: requirements-build.txt | base-packages
	$(PYTHON) -m venv $(VENV)
	$(PIP) -r $<
	@touch $@

NATIVE_INPUTS := $(shell find $(CORE) server/native $(wildcard modules/ports/posix) -type f \
	-not -name '*.pyc')

$(VENV)/.sigtel: pyproject.toml $(NATIVE_INPUTS) $(VENV)/.build
	$(PIP) --no-build-isolation --config-settings=build-dir=build/native -e '.[cluster,plot]'
	@touch $@

$(VENV)/.dev: requirements-dev.txt $(VENV)/.sigtel
	$(PIP) -r $<
	@touch $@

install: $(VENV)/.sigtel

dev: $(VENV)/.dev test-packages

# tinycbor 0.6.1, for builds outside a west workspace.
TINYCBOR := build/third-party/tinycbor
TINYCBOR_SHA256 := 0f9944496d1143935e9c996bc6233ca0dd5451299def33ef400a409942f8f34b
TINYCBOR_HEADER := $(TINYCBOR)/src/cbor.h
TINYCBOR_SOURCES := $(TINYCBOR)/src/cborencoder.c
TINYCBOR_FLAGS := -isystem $(TINYCBOR)/src

$(TINYCBOR_HEADER) $(TINYCBOR_SOURCES) &: | base-packages
	scripts/fetch-debian-source tinycbor $(TINYCBOR) $(TINYCBOR_SHA256)
