# Entry points only. Each mk/*.mk file adds its own prerequisites to them.

.DELETE_ON_ERROR:
.PHONY: help demo test bench lint format clean

help:
	@echo 'make demo    sign a real recording on an emulated ATmega2560 and verify it'
	@echo 'make test    run every test that needs no Zephyr workspace'
	@echo 'make bench   write build/bench.json'
	@echo 'make lint    ruff, mypy, clang-format and clang-tidy'
	@echo 'make format  reformat the sources'

include mk/setup.mk
include $(filter-out mk/setup.mk,$(sort $(wildcard mk/*.mk)))

clean:
	rm -rf build
