# Removes each safety rule and verifier check in turn. ONLY=WORD selects by topic, file or text.

.PHONY: mutants

mutants: dev build/tests/librig.so build/peers/fourqlib.so
	$(PY) -m tests.mutants $(ONLY)
