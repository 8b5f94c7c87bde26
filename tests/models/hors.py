"""HORS, from docs/schemes/hors.md."""

from itertools import count

from tests.models.primitives import H, integer, prf, xor

SCHEME = 6
T, K = 1024, 25
SECRET, PUBLIC, DIGEST, PAD, COUNTER = range(1, 6)


def secret(key, row, column):
    block = prf(key.seed, key.domain(SECRET, row, column // 2))
    return block[32:] if column % 2 else block[:32]


def public_value(key, row, column, revealed):
    return H(key.domain(PUBLIC, row, column), revealed)


def public_row(key, row):
    return b"".join(public_value(key, row, c, secret(key, row, c)) for c in range(T))


def tries(key, index, digest):
    """Each counter and hash, in the order that they are tried."""
    padded = digest
    yield 0, padded
    for pad in range(3):
        padded = xor(padded, H(key.domain(PAD, 0, pad), b""))
        yield 0, padded
    for counter in count(1):
        yield counter, H(key.domain(COUNTER, index, counter), digest)


def fields(hashed):
    """The distinct ones among the first K fields of 10 bits, rising."""
    return sorted({integer(hashed) >> 10 * j & T - 1 for j in range(K)})


def select(key, index, digest):
    """The counter and the ranks."""
    return next((n, fields(h)) for n, h in tries(key, index, digest) if len(fields(h)) == K)


def digest(key, index, message):
    return H(key.domain(DIGEST, index), message)


def sign(key, index, message):
    counter, columns = select(key, index, digest(key, index, message))
    return bytes([counter]) + b"".join(secret(key, index, column) for column in columns)


def verify(key, row, index, message, signature):
    """Of `key`, only the scheme and the id are used."""
    counter, columns = select(key, index, digest(key, index, message))
    images = (
        public_value(key, index, column, signature[1 + 32 * j :][:32]) == row[32 * column :][:32]
        for j, column in enumerate(columns)
    )
    return len(signature) == 1 + 32 * K and signature[0] == counter and all(images)
