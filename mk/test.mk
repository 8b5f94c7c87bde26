# Other files add the programs that the tests run to test-programs.

.PHONY: test-programs

test-programs: dev

test: test-programs
	$(PY) -m pytest -q -n auto --dist loadfile --timeout 600
