"""The Winternitz signer under each strategy."""

from tests.bench import Figure, signing
from tests.emulators import Backend
from tests.models import wots

TITLE = "Winternitz signer"
METHOD = """
`wots4` and `wots8` are the two values of w. `a` to `c` are the strategies, and `d1` to `d7` are
strategy (d) with that many nodes a chain; with none it is (c). A chain is started before the
measurement, so the figures are those of its steady state. SHA-256 is the portable C, and the
Python model verifies each signature. `wots.sign` is the Kconfig default: w = 4, strategy (a).
On the AVR it is the mean of only 10 signatures, which vary by about 3%.
The paper's speed-up includes the time on air; ours is computation alone. The mean of 100
signatures is good to about 1%, as the walks depend on the message.
"""
FIGURES = [
    Figure("m4.wots8.speedup", "strategy (b) over (d) with 7 nodes", at_least=23.6, paper=23.6),
    Figure("m4.wots4.speedup", "strategy (b) over (d) with 3 nodes", paper=10.1),
    Figure("avr.*.sign", "cycles"),
    Figure("*.sign", "instructions with no coupon"),
    Figure("*.online", "instructions with coupons ready"),
    Figure("*.offline", "instructions to make one signature's coupons"),
    Figure("*.context", "bytes of RAM"),
    Figure("*.coupons", "bytes of one signature's coupons"),
    Figure("*.stack", "bytes of stack"),
    Figure("*.flash", "bytes of flash"),
]

STRATEGIES = {"a": (1, 0), "b": (2, 0), "c": (3, 0), "d1": (4, 1), "d3": (4, 3), "d7": (4, 7)}


def flags(w, strategy):
    number, nodes = STRATEGIES[strategy]
    return [
        f"-DSIGTEL_WOTS_W={w}",
        f"-DSIGTEL_WOTS_STRATEGY={number}",
        f"-DSIGTEL_WOTS_NODES={nodes}",
    ]


def run(cpu, w, strategy, samples, coupons=False):
    """The backend, and the cost of the signatures that follow its anchor's."""
    key = wots.example_key(w)
    backend = Backend("wots", bytes(key), cpu, flags=flags(w, strategy))
    expected = backend.sign(0, b"start").signature[3:35]

    class Started:
        def sign(self, index, message, coupons):
            return backend.sign(index + 1, message, coupons=coupons)

    def verify(index, message, signature):
        nonlocal expected
        expected = wots.verify(key, expected, index + 1, message, signature)
        return expected is not None

    return backend, signing(Started(), verify, samples=samples, coupons=coupons)


def strategy_figures(w, strategy, samples):
    name, partitioned = f"m4.wots{w}.{strategy}", strategy not in "ab"
    backend, cost = run("m4", w, strategy, samples, coupons=partitioned)
    fields = backend.fields
    if not partitioned:
        return {f"{name}.sign": cost.count, f"{name}.context": fields.context_size}
    return {
        f"{name}.online": cost.count,
        f"{name}.offline": cost.offline,
        f"{name}.context": fields.context_size,
        f"{name}.coupons": fields.coupon_size * fields.coupon_parts,
    }


def figures():
    found = {}
    for w, best in (4, "d3"), (8, "d7"):
        for strategy in STRATEGIES:
            found |= strategy_figures(w, strategy, 100)
        ratio = found[f"m4.wots{w}.b.sign"] / found[f"m4.wots{w}.{best}.online"]
        found[f"m4.wots{w}.speedup"] = round(ratio, 2)
    for cpu in "avr", "m0", "m4":
        backend, cost = run(cpu, 4, "a", 10 if cpu == "avr" else 100)
        found[f"{cpu}.wots.sign"] = cost.count
        found[f"{cpu}.wots.stack"] = cost.stack
        found[f"{cpu}.wots.flash"] = backend.footprint().flash
    return found


def counts():
    return {"m0.wots.sign": run("m0", 4, "a", 1)[1].count, **strategy_figures(8, "d7", 1)}
