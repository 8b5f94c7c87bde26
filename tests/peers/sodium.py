"""libsodium's Ed25519."""

import ctypes
from functools import cache


@cache
def _signed():
    sodium = ctypes.CDLL("libsodium.so.23")
    assert sodium.sodium_init() >= 0
    public, secret, signature = (ctypes.create_string_buffer(size) for size in (32, 64, 64))
    message, size = bytes(range(32)), ctypes.c_ulonglong(32)
    sodium.crypto_sign_seed_keypair(public, secret, bytes(32))
    sodium.crypto_sign_detached(signature, None, message, size, secret)
    return sodium.crypto_sign_verify_detached, (signature, message, size, public)


def verify_ed25519(count=500):
    """Verifies a signature on 32 bytes `count` times, for `speed_ratio`."""
    verify, arguments = _signed()
    for _ in range(count):
        assert verify(*arguments) == 0
    return count
