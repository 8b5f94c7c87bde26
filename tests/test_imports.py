"""Imports run one way, as docs/architecture.md says."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORE_LAYERS = ["crypto", "schemes", "store", "signer", "link", "telemetry"]


def test_the_servers_parts_form_no_cycle():
    package, imports = ROOT / "server/sigtel", defaultdict(set)
    for file in package.rglob("*.py"):
        part = file.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "sigtel":
                used = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                imports[part] |= set(used) - {part}
    order = list(TopologicalSorter(imports).static_order())
    layers = ["frame", "schemes", "db", "audit", "service", "commands"]
    assert [part for part in order if part in layers] == layers


def test_each_folder_of_the_core_includes_only_those_below_it():
    for level, folder in enumerate(CORE_LAYERS):
        files = list((ROOT / "modules/sigtel" / folder).rglob("*.[ch]"))
        used = {name for f in files for name in re.findall(r'#include "(\w+)/', f.read_text())}
        assert files and not used & set(CORE_LAYERS[level + 1 :]), folder
