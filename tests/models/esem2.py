"""ESEM2, from docs/schemes/esem2.md."""

from functools import cache, partial

from tests.models import esem
from tests.models.fourq import Q
from tests.models.primitives import integer

SCHEME = 4


@cache
def table(key):
    return b"".join(esem.entry(key, j, i) for j in esem.parties(key) for i in range(128))


def share(key, j, x):
    offsets = [32 * (128 * (j - 1) + byte % 128) for byte in esem.draw(key, j, x)[:40]]
    return sum(integer(table(key)[at : at + 32]) for at in offsets) % Q


public = esem.public
sign = partial(esem.sign, share=share)
answer = partial(esem.answer, share=share)
