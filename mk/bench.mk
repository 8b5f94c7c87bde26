# The emulator harness and the benchmarks. Other files add what their benchmarks need to bench.

TEST_PACKAGES += gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm valgrind

.PHONY: tidy-emulators

bench: test-programs
	$(PY) -m tests.bench

tidy: tidy-emulators

tidy-emulators: dev
	@$(TIDY) $(wildcard tests/emulators/*.c tests/crypto/*.c) -- -std=gnu11 $(CORE_INCLUDES) \
		-isystem $(wildcard $(VENV)/lib/*/site-packages/unicorn/include)
