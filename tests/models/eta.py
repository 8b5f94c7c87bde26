"""ETA, from docs/schemes/eta.md."""

from tests.models import fourq
from tests.models.fourq import Q
from tests.models.primitives import H, integer, prf

SCHEME = 2
PRIVATE_KEY, NONCE, CHALLENGE, TOKEN = range(1, 5)


def private_key(key):
    return integer(prf(key.seed, key.domain(PRIVATE_KEY))[:32]) % Q


def nonce(key, index):
    """r and x."""
    block = prf(key.seed, key.domain(NONCE, index))
    return integer(block[:32]), block[32:48]


def public(key):
    return fourq.encode(fourq.mul(private_key(key)))


def public_slot(key, index):
    return H(key.domain(TOKEN, index), fourq.encode(fourq.mul(nonce(key, index)[0])))


def sign(key, index, message):
    r, x = nonce(key, index)
    e = integer(H(key.domain(CHALLENGE, index), x + message))
    return ((r - e * private_key(key)) % Q).to_bytes(31, "little") + x
