"""Makes a key's slots on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

RUN = 2048


def slots_on_all_cores(
    make: Callable[[int, int], bytes], count: int, run: int = RUN, most: int | None = None
) -> Iterator[bytes]:
    """The runs `make(first, size)` that cover `count` slots, in order, few in memory at a time.

    `make` should spend its time in native code, which releases the interpreter lock. `most`
    bounds the runs that are made ahead, and so the threads, however many cores there are.
    """
    cores = os.cpu_count() or 1
    limit = min(2 * cores, most or 2 * cores)
    with ThreadPoolExecutor(min(cores, limit)) as pool:
        ahead: deque[Future[bytes]] = deque()
        for first in range(0, count, run):
            ahead.append(pool.submit(make, first, min(run, count - first)))
            if len(ahead) > limit:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
