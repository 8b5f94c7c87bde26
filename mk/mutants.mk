# Removes each safety rule and verifier check in turn. ONLY=WORD selects by topic, file or text.

.PHONY: mutants

mutants: dev build/tests/librig.so
	$(PY) -m tests.mutants $(ONLY)
