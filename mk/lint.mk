# clang-tidy needs each file's headers, so files for other targets are checked by the
# tidy-* targets that their own makefiles add to tidy.

TEST_PACKAGES += clang-tidy

SOURCES = $(wildcard $(shell git ls-files --cached --others --exclude-standard))
C_SOURCES = $(filter %.c %.h,$(SOURCES))
TIDY := clang-tidy --quiet

.PHONY: tidy tidy-core

lint: dev tidy
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	@$(VENV)/bin/clang-format --dry-run --Werror $(C_SOURCES)

tidy: tidy-core

tidy-core: dev $(TINYCBOR_HEADER)
	@$(TIDY) $(filter-out $(CORE)/crypto/arch/% %/psa.c %/fourqlib.c $(wildcard $(CORE)/schemes/*/ports/*.c),\
		$(filter $(CORE)/%.c modules/ports/posix/%.c,$(SOURCES))) -- -std=c99 \
		$(CORE_INCLUDES) -Imodules/ports/posix $(TINYCBOR_FLAGS)

format: dev
	$(VENV)/bin/ruff check --fix --quiet --exit-zero
	$(VENV)/bin/ruff format --quiet
	@$(VENV)/bin/clang-format -i $(C_SOURCES)
