"""SEMECS, from docs/schemes/semecs.md."""

from tests.models import fourq
from tests.models.fourq import Q
from tests.models.primitives import H, integer, prf, xor

SCHEME = 1
RECOVERED = 31
PRIVATE_KEY, NONCE, CHALLENGE, BETA, GAMMA = range(1, 6)


def private_key(key):
    return integer(prf(key.seed, key.domain(PRIVATE_KEY))[:32]) % Q


def nonce(key, index):
    """r and z."""
    block = prf(key.seed, key.domain(NONCE, index))
    return integer(block[:32]), block[32:]


def public_point(key):
    return fourq.encode(fourq.mul(private_key(key)))


def public_slot(key, index):
    """beta ‖ gamma."""
    r, z = nonce(key, index)
    commitment = fourq.encode(fourq.mul(r))
    beta = H(key.domain(BETA, index), commitment)
    return beta + xor(z, H(key.domain(GAMMA, index), commitment))


def sign_block(key, index, block, body):
    """Signs any 32-byte block, well padded or not."""
    r, z = nonce(key, index)
    c = xor(block, z)
    e = integer(H(key.domain(CHALLENGE, index), c + body))
    return ((r - e * private_key(key)) % Q).to_bytes(31, "little") + c


def sign(key, index, message):
    """The signature. The frame's body is message[RECOVERED:]."""
    head, body = message[:RECOVERED], message[RECOVERED:]
    return sign_block(key, index, bytes([len(head)]) + head.ljust(RECOVERED, b"\0"), body)


def verify(key, point, slot, index, body, signature):
    """The message, or None. Of `key`, only the scheme and the id are used."""
    s, c = integer(signature[:31]), signature[31:]
    if len(signature) != 63 or s >= Q:
        return None
    e = integer(H(key.domain(CHALLENGE, index), c + body))
    commitment = fourq.encode(fourq.add(fourq.mul(s), fourq.mul(e, fourq.decode(point))))
    if H(key.domain(BETA, index), commitment) != slot[:32]:
        return None
    block = xor(c, xor(slot[32:], H(key.domain(GAMMA, index), commitment)))
    n = block[0]
    if n > RECOVERED or any(block[1 + n :]) or (body and n < RECOVERED):
        return None
    return block[1 : 1 + n] + body
