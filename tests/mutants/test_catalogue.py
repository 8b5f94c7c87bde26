"""The mutants keep up with the code. `make mutants` runs them."""

import re

from tests.mutants import ROOT, catalogue


def test_the_text_of_each_mutant_occurs_exactly_once():
    stale = [
        str(mutant)
        for mutant in catalogue()
        if (ROOT / mutant.file).read_text(encoding="utf-8").count(mutant.old) != 1
    ]
    assert stale == []


def test_each_mutant_names_a_test():
    for node in {mutant.fails for mutant in catalogue()}:
        file, name = re.match(r"(.*?)::(\w+)", node).groups()
        assert f"def {name}(" in (ROOT / file).read_text(encoding="utf-8"), node
