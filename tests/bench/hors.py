"""The HORS signer on every emulated CPU."""

from functools import cache

from sigtel._native import ffi, lib
from tests.bench import Figure, signing
from tests.emulators import Backend
from tests.models import hors
from tests.models.primitives import Key

TITLE = "HORS signer"
METHOD = """
The Python model verifies each signature. Flash is the backend and all that it links.
"""
SIGNER_FIGURES = [
    Figure("m?.*.sign", "instructions"),
    Figure("*.stack", "bytes of stack"),
    Figure("*.flash", "bytes of flash"),
]
FIGURES = [Figure("avr.hors.sign", "cycles", at_most=250_000, paper=342_976), *SIGNER_FIGURES]

KEY = Key.example(hors.SCHEME)


def public_row(key, row):
    made = ffi.new("uint8_t[]", 32 * hors.T)
    lib.sigtel_hors_make_rows(made, bytes(key), row, 1, False)
    return ffi.buffer(made)[:]


def signer_figures(scheme, key, verify, samples):
    """`verify` is asked about the same signatures on each CPU, and must remember its answers."""
    found = {}
    for cpu in "avr", "m0", "m4":
        backend = Backend(scheme, bytes(key), cpu)
        whole = signing(backend, verify, samples=samples)
        found[f"{cpu}.{scheme}.sign"] = whole.count
        found[f"{cpu}.{scheme}.stack"] = whole.stack
        found[f"{cpu}.{scheme}.flash"] = backend.footprint().flash
    return found


@cache
def verify(index, message, signature):
    return hors.verify(KEY, public_row(KEY, index), index, message, signature)


def figures():
    return signer_figures("hors", KEY, verify, 100)


def counts():
    return signer_figures("hors", KEY, verify, 2)
