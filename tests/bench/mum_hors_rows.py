"""How many signatures the rows of a MUM-HORS key deliver."""

from tests.bench import Figure
from tests.bench.hors import public_row
from tests.bench.mum_hors import Server, example_key, signed_batches
from tests.models.hors import K, T

TITLE = "MUM-HORS key utilisation"
METHOD = """
The C signer, on the host, signs until a key of 25,601 rows runs out, and the server's verifier
accepts every signature. With no secret lost the rows give 2^20 + 1. The paper reports all 2^20 at
rt = 11, and 463 signatures and 10,536 secrets lost at rt = 8.
"""
FIGURES = [
    Figure("host.mum-hors.rt11.signatures", "signatures", at_least=2**20, paper=2**20),
    Figure("host.mum-hors.rt11.lost_secrets", "secrets dropped unused", paper=0),
    Figure("host.mum-hors.rt8.signatures", "signatures", paper=2**20 - 463),
    Figure("host.mum-hors.rt8.lost_secrets", "secrets dropped unused", paper=10_536),
]

ROWS = 25_601


def measure(threshold):
    key = example_key(ROWS, threshold)
    server = Server(key, lambda row: public_row(key, row))
    signatures = sum(map(server.accept, signed_batches(key, server)))
    return {
        f"host.mum-hors.rt{threshold}.signatures": signatures,
        f"host.mum-hors.rt{threshold}.lost_secrets": ROWS * T - signatures * K - server.unused,
    }


def figures():
    return measure(11) | measure(8)
