"""The GLP signer, monolithic and partitioned."""

from tests.bench import Figure, signing
from tests.emulators import Backend
from tests.models import glp

TITLE = "GLP signer"
METHOD = """
Each figure is for a whole signature, rejected candidates included, unless it says otherwise.
`on-the-fly` computes the NTT's operands; the rest use the table. `online` has a coupon ready for
every candidate. `pooled` has the 16 that the pool makes by default, and computes any further ones.
The Python model verifies each signature. The paper's speed-up is for one candidate, on a CPU with
no multiplier, where the NTT that coupons remove is a far larger share of the work.
"""
FIGURES = [
    Figure("m4.glp.speedup", "monolithic over online", paper=32.5),
    Figure("glp.candidates", "candidates a signature, in this sample", paper=7),
    Figure("*.sign", "instructions, monolithic"),
    Figure("*.online", "instructions with every coupon ready"),
    Figure("*.pooled", "instructions with 16 coupons ready"),
    Figure("*.coupon", "instructions to make the coupon of one candidate"),
    Figure("*.context", "bytes of RAM"),
    Figure("*.stack", "bytes of stack"),
    Figure("*.flash", "bytes of flash"),
]

KEY = glp.example_key()
OPERANDS = {"table": [], "on-the-fly": ["-DSIGTEL_GLP_ON_THE_FLY"]}


def verify(index, message, signature):
    return glp.verify(KEY, glp.public_key(KEY), index, message, signature)


class Foreseen:
    """Has exactly the coupons ready that each signature will take."""

    def __init__(self, backend):
        self.backend = backend
        self.candidates = 0

    def sign(self, index, message, coupons):
        attempts = glp.attempts(KEY, index, message)
        self.candidates += attempts
        return self.backend.sign(index, message, coupons=range(attempts))


def measure(samples):
    found = {}
    for cpu in "m0", "m4":
        for operands, flags in OPERANDS.items():
            name = f"{cpu}.glp" if operands == "table" else f"{cpu}.glp.{operands}"
            backend = Backend("glp", bytes(KEY), cpu, flags=flags)
            whole = signing(backend, verify, samples=samples)
            found[f"{name}.sign"] = whole.count
            found[f"{name}.coupon"] = backend.sign(samples, b"", coupons=[0]).offline.count
            found[f"{name}.flash"] = backend.footprint().flash
            if operands == "table":
                foreseen = Foreseen(backend)
                found[f"{name}.online"] = signing(foreseen, verify, samples=samples).count
                found[f"{name}.stack"] = whole.stack
                found["glp.candidates"] = foreseen.candidates / samples
    return found


def figures():
    found = measure(100)
    backend = Backend("glp", bytes(KEY), "m4")
    return found | {
        "m4.glp.pooled": signing(backend, verify, coupons=True).count,
        "m4.glp.context": backend.fields.context_size,
        "m4.glp.speedup": round(found["m4.glp.sign"] / found["m4.glp.online"], 2),
    }


def counts():
    return {name: count for name, count in measure(1).items() if name != "glp.candidates"}
