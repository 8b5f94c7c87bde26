"""The SEMECS signer on every emulated CPU."""

from functools import cache

from tests.bench import Figure, signing
from tests.emulators import Backend
from tests.models import semecs
from tests.models.primitives import Key

TITLE = "SEMECS signer"
METHOD = """
The Python model verifies each signature against a public key of its own making. `small` is the
size profile, and `portable` is the C without assembly. Flash is the backend and all that it links,
C library included.
"""
FIGURES = [
    Figure("avr.semecs.sign", "cycles", at_most=45_000, paper=195_776),
    Figure("avr.semecs.online", "cycles with a coupon ready", at_most=30_000),
    Figure("avr.semecs.stack", "bytes of stack", at_most=300),
    Figure("avr.semecs.small.sign", "cycles", at_most=90_000),
    Figure("avr.semecs.small.flash", "bytes of flash", at_most=6_000),
    Figure("m0.semecs.sign", "instructions", at_most=13_000),
    Figure("m4.semecs.sign", "instructions", at_most=4_400),
    Figure("avr.*.sign", "cycles"),
    Figure("*.sign", "instructions"),
    Figure("*.online", "instructions with a coupon ready"),
    Figure("*.stack", "bytes of stack"),
    Figure("*.flash", "bytes of flash"),
]

KEY = Key.example(semecs.SCHEME)
PROFILES = {"speed": "", "size": ".small", "portable": ".portable"}


@cache
def verify(index, message, signature):
    point, slot = semecs.public_point(KEY), semecs.public_slot(KEY, index)
    return semecs.verify(KEY, point, slot, index, message[semecs.RECOVERED :], signature) == message


def measure(profiles, samples):
    found = {}
    for cpu in "avr", "m0", "m4":
        for profile in profiles:
            name = f"{cpu}.semecs{PROFILES[profile]}"
            backend = Backend("semecs", bytes(KEY), cpu, profile=profile)
            whole = signing(backend, verify, samples=samples)
            found[f"{name}.sign"] = whole.count
            if profile != "portable":
                found[f"{name}.stack"] = whole.stack
                found[f"{name}.flash"] = backend.footprint().flash
            if profile == "speed":
                online = signing(backend, verify, samples=samples, coupons=True)
                found[f"{name}.online"] = online.count
    return found


def figures():
    return measure(PROFILES, 100)


def counts():
    return measure(["speed", "size"], 1)
