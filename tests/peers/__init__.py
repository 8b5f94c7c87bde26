"""Other libraries that results and timings on the host are held against."""

from statistics import median
from time import process_time


def speed_ratio(ours, theirs, rounds=15):
    """Our rate over theirs, and the microseconds that an operation takes us and them.

    Each function does some operations and returns how many. They take turns and are timed by the
    process's CPU time, and each figure is a median over the rounds, so other load matters little.
    """
    times = [(_microseconds(ours), _microseconds(theirs)) for _ in range(rounds)]
    figures = [(other / own, own, other) for own, other in times]
    return tuple(round(median(column), 2) for column in zip(*figures, strict=True))


def _microseconds(work):
    start = process_time()
    count = work()
    return (process_time() - start) * 1e6 / count
