"""ecdsa-p256, from docs/schemes/ecdsa-p256.md and RFC 6979."""

import hashlib
import hmac

from tests.models.primitives import prf

SCHEME = 10
PRIVATE_KEY = 1

P = 2**256 - 2**224 + 2**192 + 2**96 - 1
N = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
G = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)


def add(first, second):
    (x1, y1), (x2, y2) = first, second
    rise, run = (3 * x1 * x1 - 3, 2 * y1) if first == second else (y2 - y1, x2 - x1)
    slope = rise * pow(run, -1, P)
    x = (slope * slope - x1 - x2) % P
    return x, (slope * (x1 - x) - y1) % P


def mul(k):
    """k * G, for 0 < k < N."""
    point = G
    for bit in bin(k)[3:]:
        point = add(point, point)
        if bit == "1":
            point = add(point, G)
    return point


def private_key(key):
    return int.from_bytes(prf(key.seed, key.domain(PRIVATE_KEY))[:32])


def public(key):
    return b"\x04" + b"".join(part.to_bytes(32) for part in mul(private_key(key)))


def head(major, value):
    if value < 24:
        return bytes([major << 5 | value])
    info, size = next(form for form in ((24, 1), (25, 2), (26, 4)) if value < 256 ** form[1])
    return bytes([major << 5 | info]) + value.to_bytes(size)


def sig_structure(key, index, record):
    protected = bytes.fromhex("a4 0126 031870 0448") + key.id
    protected += b"\x66sigtel\x83\x01\x0a" + head(0, index)
    strings = b"".join(head(2, len(string)) + string for string in (protected, b"", record))
    return b"\x84\x6aSignature1" + strings


def nonce(d, digest):
    """The first candidate of RFC 6979, section 3.2, which is in range but once in 2^32."""
    v, k = b"\x01" * 32, bytes(32)
    for separator in b"\x00", b"\x01":
        k = hmac.digest(k, v + separator + d.to_bytes(32) + (digest % N).to_bytes(32), "sha256")
        v = hmac.digest(k, v, "sha256")
    return int.from_bytes(hmac.digest(k, v, "sha256"))


def sign(key, index, record):
    d = private_key(key)
    digest = int.from_bytes(hashlib.sha256(sig_structure(key, index, record)).digest())
    k = nonce(d, digest)
    r = mul(k)[0] % N
    return r.to_bytes(32) + ((digest + r * d) * pow(k, -1, N) % N).to_bytes(32)
