from tests import bench
from tests.bench import Figure, page


def test_a_missed_target_is_shown_as_missed():
    rows = [
        ("fast", 45_000, Figure("fast", "", at_most=45_000, paper=195_776)),
        ("slow", 1.99, Figure("slow", "", at_least=2)),
        ("free", 7, Figure("free", "")),
    ]
    assert page.targets(rows).splitlines()[2:] == [
        "| `fast` | 45,000 | ≤ 45,000 | 195,776 | yes |",
        "| `slow` | 1.99 | ≥ 2 | | **no** |",
    ]


def test_the_page_holds_every_kept_result(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "PAGE", tmp_path / "page.md")
    monkeypatch.setattr(page, "CHART", tmp_path / "chart.svg")
    page.write()
    text = page.PAGE.read_text()
    for path in bench.RESULTS.glob("*.json"):
        for name, value in bench.load(path).items():
            assert f"| `{name}` | {page.number(value)} |" in text
    assert ">semecs<" in page.CHART.read_text()
