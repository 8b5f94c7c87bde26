"""ESEM-direct, from docs/schemes/esem-direct.md."""

from functools import partial

from tests.models import esem
from tests.models.primitives import integer

SCHEME = 5


def share(key, j, x):
    return integer(esem.draw(key, j, x)[:32])


public = esem.public
sign = partial(esem.sign, share=share)
answer = partial(esem.answer, share=share)
