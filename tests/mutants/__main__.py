"""Tries each mutant, or those whose line contains one of the arguments."""

import importlib
import sys

from pytest import ExitCode

from tests.mutants import catalogue, scratch

_LIBRARIES = (
    "aiocoap",
    "alembic.command",
    "alembic.config",
    "cbor2",
    "cffi.cparser",
    "cryptography.hazmat.primitives.asymmetric.ec",
    "fastapi",
    "httpx",
    "rich.progress",
    "sqlalchemy.dialects.sqlite",
    "typer",
    "uvicorn",
)


def main(words):
    mutants = [m for m in catalogue() if not words or any(word in str(m) for word in words)]
    if not mutants:
        return "no mutant matches"
    for library in _LIBRARIES:
        importlib.import_module(library)
    scratch.prepare()
    if scratch.run_tests(sorted({mutant.fails for mutant in mutants})) != ExitCode.OK:
        return f"the tests fail with no mutant: see {scratch.LOG}"
    survivors = 0
    for mutant in mutants:
        with scratch.applied(mutant):
            status = scratch.run_tests([mutant.fails])
        if status > ExitCode.TESTS_FAILED:
            return f"{mutant}: the test did not run: see {scratch.LOG}"
        survivors += status == ExitCode.OK
        print("SURVIVED" if status == ExitCode.OK else "caught  ", mutant)
    print(f"{survivors} of {len(mutants)} mutants survived")
    return min(survivors, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
