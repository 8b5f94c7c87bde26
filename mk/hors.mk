# The MUM-HORS benchmarks. GNU time measures the memory that the 800 MB key takes.

TEST_PACKAGES += time

.PHONY: tidy-hors

tidy: tidy-hors

tidy-hors: dev
	@$(TIDY) tests/bench/mum_hors_many.c -- -std=c99 $(CORE_INCLUDES)
