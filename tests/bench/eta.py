"""The ETA signer on every emulated CPU."""

from tests.bench._server import SIGNER_FIGURES, signer_figures
from tests.emulators import Backend
from tests.models import eta
from tests.models.primitives import Key

TITLE = "ETA signer"
METHOD = "The server's verifier checks each signature."
FIGURES = SIGNER_FIGURES


def measure(samples):
    key = Key.example(eta.SCHEME, count=samples)
    backends = {cpu: Backend("eta", bytes(key), cpu) for cpu in ("avr", "m0", "m4")}
    return signer_figures("eta", key, backends, samples)


def figures():
    return measure(100)


def counts():
    return measure(1)
