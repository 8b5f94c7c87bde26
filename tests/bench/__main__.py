"""Runs benchmarks, keeps each one's results, and merges them into build/bench.json."""

import argparse

from tests import bench

MERGED = bench.ROOT / "build/bench.json"


def measure(name):
    print(f"{name}:", flush=True)
    figures = bench.module(name).figures()
    kept = bench.RESULTS / f"{name}.json"
    previous = bench.load(kept)
    others = {key: value for key, value in bench.load(MERGED).items() if key not in previous}
    bench.save(kept, figures)
    bench.save(MERGED, others | figures)
    for key, value in figures.items():
        print(f"  {key:48} {value:>14,}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("modules", nargs="*", help=f"default: {' '.join(bench.names())}")
    parser.add_argument("--baseline", action="store_true", help="only accept today's counts()")
    arguments = parser.parse_args()
    available = bench.names("counts" if arguments.baseline else "figures")
    if unknown := set(arguments.modules) - set(available):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    for name in arguments.modules or available:
        if arguments.baseline:
            bench.save(bench.BASELINE / f"{name}.json", bench.module(name).counts())
        else:
            measure(name)


if __name__ == "__main__":
    main()
