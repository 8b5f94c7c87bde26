"""GLP, from docs/schemes/glp.md. A polynomial is a list of 512 integers, lowest power first."""

import itertools
import struct
from functools import cache

from tests.models.primitives import H, Key, integer, prf

SCHEME = 9
N, P, K, TERMS = 512, 8383489, 2**14, 32
PUBLIC, SECRET, ATTEMPT, MASK, COMMITMENT, MESSAGE, CHALLENGE = range(1, 8)


def example_key(number=0, **fields):
    return Key.example(SCHEME, number, params=b"\1" + bytes(6), **fields)


def stream(secret, key, purpose, index, layout):
    """The integers in PRF blocks 0, 1, 2..."""
    for position in itertools.count():
        yield from struct.unpack(layout, prf(secret, key.domain(purpose, index, position)))


def take(numbers):
    return list(itertools.islice(numbers, N))


def pack(numbers, bits):
    total = sum(number << bits * i for i, number in enumerate(numbers))
    return total.to_bytes(len(numbers) * bits // 8, "little")


def unpack(data, bits):
    total = integer(data)
    return [total >> bits * i & 2**bits - 1 for i in range(len(data) * 8 // bits)]


def times(f, g):
    """Multiplies as two long integers with 64 bits a coefficient, then folds x^512 to -1."""
    product = integer(pack([x % P for x in f], 64)) * integer(pack([x % P for x in g], 64))
    wide = struct.unpack("<1024Q", product.to_bytes(16 * N, "little"))
    return [(wide[i] - wide[N + i] + P // 2) % P - P // 2 for i in range(N)]


def plus(f, g, sign=1):
    return [x + sign * y for x, y in zip(f, g, strict=True)]


@cache
def public_polynomial(key):
    candidates = (word % 2**23 for word in stream(bytes(32), key, PUBLIC, 0, "<16I"))
    return take(value for value in candidates if value < P)


@cache
def private_key(key):
    values = ((word // 4 * 3 >> 30) - 1 for word in stream(key.seed, key, SECRET, 0, "<16I"))
    return take(values), take(values)


def combine(key, f, g):
    """a f + g"""
    return plus(times(public_polynomial(key), f), g)


def encode(polynomial):
    return pack([x % P for x in polynomial], 24)


@cache
def public_key(key):
    return encode(combine(key, *private_key(key)))


@cache
def masks(key, index, attempt):
    seed = prf(key.seed, key.domain(ATTEMPT, index, attempt))[:32]
    values = (word % 2**15 - (K - 1) for word in stream(seed, key, MASK, index, "<32H"))
    return take(values), take(values)


def challenge_hash(key, index, w, record):
    commitment = H(key.domain(COMMITMENT, index), encode(w))
    return H(key.domain(CHALLENGE, index), commitment + H(key.domain(MESSAGE, index), record))


def challenge(h):
    c = [0] * N
    for n, byte in enumerate(h):
        c[16 * n + byte % 16] = -1 if byte & 16 else 1
    return c


def in_range(z):
    return all(-(K - TERMS) < x <= K - TERMS for x in z)


@cache
def candidate(key, index, attempt, record):
    """Its encoding, and whether it is accepted."""
    (s1, s2), (y1, y2) = private_key(key), masks(key, index, attempt)
    h = challenge_hash(key, index, combine(key, y1, y2), record)
    z = plus(times(s1, challenge(h)), y1) + plus(times(s2, challenge(h)), y2)
    return h + pack([(x + K - 1) % 2**15 for x in z], 15), in_range(z)


def attempts(key, index, record):
    """How many candidates the signature takes."""
    return next(n for n in itertools.count(1) if candidate(key, index, n - 1, record)[1])


def sign(key, index, record):
    return candidate(key, index, attempts(key, index, record) - 1, record)[0]


def verify(key, t, index, record, signature, sign=-1):
    """Of `key`, only the scheme and the id are used. The paper prints a `sign` of +1."""
    h, z = signature[:32], [x - (K - 1) for x in unpack(signature[32:], 15)]
    if len(signature) != 1952 or not in_range(z):
        return False
    w = plus(combine(key, z[:N], z[N:]), times(unpack(t, 24), challenge(h)), sign)
    return challenge_hash(key, index, w, record) == h
