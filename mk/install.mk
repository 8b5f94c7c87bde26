# Installs the package as a user would. It builds it three times, so `make test` leaves it out.

.PHONY: check-install

check-install: base-packages
	@scripts/install-packages git
	$(PYTHON) tests/install/check.py
