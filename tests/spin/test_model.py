"""The protocol's model holds in spin, and fails without any one of its rules."""

import subprocess
from pathlib import Path

import pytest

MODEL = Path(__file__).with_name("signer.pml")
REUSE, LOSS = "spent_on[", "stored["


def check(folder, *defines):
    """What an exhaustive search reports."""
    for command in (
        ["spin", *(f"-D{name}" for name in defines), "-a", MODEL],
        ["cc", "-w", "-DSAFETY", "-o", "pan", "pan.c"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return subprocess.run(
        ["./pan", "-E", "-w22"], cwd=folder, capture_output=True, text=True
    ).stdout


@pytest.mark.parametrize("kind", ["UNORDERED", "CHAINED"])
def test_no_index_is_reused_and_no_record_is_lost(tmp_path, kind):
    report = check(tmp_path, kind)
    assert "errors: 0" in report
    assert "too small" not in report
    assert "Search not completed" not in report


@pytest.mark.parametrize(
    ("kind", "rule", "violated"),
    [
        ("UNORDERED", "SPENDING_FIRST", REUSE),
        ("UNORDERED", "ASSUMING", REUSE),
        ("UNORDERED", "GENERATION", REUSE),
        ("UNORDERED", "AUTHENTICATION", LOSS),
        ("UNORDERED", "BINDING", LOSS),
        ("UNORDERED", "COMMIT_BEFORE_REPLY", LOSS),
        ("UNORDERED", "DRAINING", "queued["),
        ("CHAINED", "SPENDING_FIRST", REUSE),
        ("CHAINED", "SECOND_COPY", REUSE),
        ("CHAINED", "RECOMMITTING", REUSE),
        ("CHAINED", "ASSUMING", REUSE),
    ],
)
def test_the_model_fails_without_a_rule(tmp_path, kind, rule, violated):
    report = check(tmp_path, kind, f"WITHOUT_{rule}")
    assert violated in next(line for line in report.splitlines() if "assertion violated" in line)
