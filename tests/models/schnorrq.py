"""SchnorrQ, from docs/schemes/schnorrq.md."""

from hashlib import sha512

from tests.models import fourq
from tests.models.fourq import Q
from tests.models.primitives import integer, prf

SCHEME = 11
SECRET_KEY, MESSAGE = 1, 2


def expand(key):
    """a and the key of the nonces."""
    digest = sha512(prf(key.seed, key.domain(SECRET_KEY))[:32]).digest()
    return integer(digest[:32]), digest[32:]


def public(key):
    return fourq.encode(fourq.mul(expand(key)[0]))


def sign(key, index, record):
    a, nonce_key = expand(key)
    message = key.domain(MESSAGE, index) + record
    r = integer(sha512(nonce_key + message).digest()[:32])
    commitment = fourq.encode(fourq.mul(r))
    h = integer(sha512(commitment + public(key) + message).digest()[:32])
    return commitment + ((r - h * a) % Q).to_bytes(32, "little")
