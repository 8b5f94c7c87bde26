"""A short run of each target, on the same inputs every time."""

import pytest

from tests.fuzz import ATHERIS_RUNTIME, C_TARGETS, PYTHON_TARGETS, fuzz

# Comparisons include addresses, which differ from run to run.
REPEATABLE = ["-seed=1", "-reload=0", "-use_cmp=0"]
C_RUNS, PYTHON_RUNS = 2000, 150


@pytest.fixture(scope="module")
def python_outcomes(tmp_path_factory):
    if not ATHERIS_RUNTIME.exists():
        pytest.skip("atheris has wheels only for x86-64")
    flags = [*REPEATABLE, f"-runs={PYTHON_RUNS}"]
    return fuzz(PYTHON_TARGETS, tmp_path_factory.mktemp("fuzz"), flags)


def check(outcome):
    assert outcome.passed, outcome.log[-8000:]
    assert outcome.stat("new_units_added") > 0, "no mutation reached new code"


@pytest.mark.parametrize("target", C_TARGETS)
def test_c(target, tmp_path):
    check(fuzz([target], tmp_path, [*REPEATABLE, f"-runs={C_RUNS}"])[target])


@pytest.mark.parametrize("target", PYTHON_TARGETS)
def test_python(target, python_outcomes):
    check(python_outcomes[target])
