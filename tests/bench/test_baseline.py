"""Cycle and instruction counts are deterministic, so a rise is a regression."""

import pytest

from tests import bench

ALLOWED_RISE = 0.03


@pytest.mark.parametrize("name", bench.names("counts"))
def test_no_count_rose(name):
    baseline = bench.load(bench.BASELINE / f"{name}.json")
    counts = bench.module(name).counts()
    hint = f"if this is intended, run: python -m tests.bench --baseline {name}"
    assert counts.keys() == baseline.keys(), hint
    risen = {
        key: f"{baseline[key]} -> {count}"
        for key, count in counts.items()
        if count > baseline[key] * (1 + ALLOWED_RISE)
    }
    assert not risen, hint
