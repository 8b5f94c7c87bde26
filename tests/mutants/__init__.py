"""Removals of one safety rule or verifier check, each with the test that must then fail.

A TOML file here is a topic. Its tables are named after source files.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Mutant(NamedTuple):
    topic: str
    file: str
    old: str
    new: str
    fails: str
    """A pytest node id."""

    def __str__(self):
        return f"{self.topic} {self.file}: {' '.join(self.old.split())}"


def catalogue():
    return [
        Mutant(path.stem, file, **entry)
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for file, entries in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for entry in entries
    ]
