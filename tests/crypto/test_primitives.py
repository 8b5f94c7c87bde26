"""Each build of the primitives against the portable C on the host, and against Python."""

import itertools
import random
from functools import cache

import pytest

from tests.emulators import machine
from tests.models.fourq import Q
from tests.models.primitives import H, integer, prf, xor

ROOTS = [f"sigtel_{name}" for name in ("hash", "prf", "wipe", "copy", "xor")] + [
    f"sigtel_scalar_{name}" for name in ("add", "finish", "reduce", "prepare", "mulsub")
]
TUNED = [("avr", "speed"), ("avr", "size"), ("m0", "speed"), ("m4", "speed")]
BUILDS = [("host", "portable"), ("avr", "portable"), ("m0", "size"), *TUNED]
TOP = 2**256 - 1
EDGES = [0, 1, Q - 1, Q, Q + 1, TOP // Q * Q - 1, TOP // Q * Q, 2**64 - 1, 2**255, TOP]
CANARY = b"\xa5" * 4


class Primitives:
    """Calls with every buffer at a chosen misalignment, and checks the bytes around the output."""

    def __init__(self, target, profile, strict=True):
        self.machine = machine(target, ROOTS, profile=profile, strict=strict)
        self.slots = [self.machine.alloc(640) + 8 for _ in range(4)]
        self.state = self.machine.alloc(128)

    def put(self, slot, data, shift=0):
        address = self.slots[slot] + shift % 4
        self.machine.write(address, data)
        return address

    def output(self, name, size, *arguments, shift=0, initial=None):
        out = self.slots[0] + shift % 4
        self.machine.write(out - 4, CANARY + (initial or b"\xee" * size) + CANARY)
        self.machine.call(f"sigtel_{name}", out, *arguments)
        written = self.machine.read(out - 4, size + 8)
        assert written[:4] == written[-4:] == CANARY
        return written[4:-4]

    def hash(self, domain, prefix, data, shift=0):
        first = self.put(2, prefix, shift // 4) if prefix else 0
        second = self.put(3, data, shift // 2) if data else 0
        arguments = self.put(1, domain, shift), first, len(prefix), second, len(data)
        return self.output("hash", 32, *arguments, shift=shift)

    def prf(self, key, domain, shift=0):
        arguments = self.put(1, key, shift // 4), self.put(2, domain, shift // 16)
        return self.output("prf", 64, *arguments, shift=shift)

    def number(self, slot, value, shift=0):
        return self.put(slot, value.to_bytes(32, "little"), shift)

    def prepare(self, y):
        self.machine.call("sigtel_scalar_prepare", self.state, self.number(1, y))

    def mulsub(self, r, e, shift=0):
        arguments = self.number(1, r, shift // 4), self.number(2, e, shift // 16), self.state
        return integer(self.output("scalar_mulsub", 31, *arguments, shift=shift))

    def finish(self, total):
        self.machine.write(self.state, total.to_bytes(40, "little"))
        return integer(self.output("scalar_finish", 31, self.state))


load = cache(Primitives)


@pytest.fixture(params=BUILDS, ids="-".join)
def cpu(request):
    return load(*request.param)


@pytest.fixture(params=[*TUNED, ("m0", "size")], ids="-".join)
def device(request):
    return load(*request.param)


@pytest.fixture
def portable():
    return load("host", "portable")


@pytest.fixture
def rng():
    return random.Random(1)


def test_the_model_gives_the_published_chacha_blocks():
    assert prf(bytes(32), bytes(16)).hex().startswith("9bf49a6a0755f953811fce125f2683d5")
    nonce = bytes.fromhex("01000000000000090000004a00000000")  # RFC 8439, 2.3.2
    assert prf(bytes(range(32)), nonce, 20).hex().startswith("10f1e7e4d13b5915500fdd1fa32071c4")


def test_prf(cpu, portable, rng):
    inputs = [(bytes(32), bytes(16)), (b"\xff" * 32, b"\xff" * 16)]
    inputs += [(rng.randbytes(32), rng.randbytes(16)) for _ in range(62)]
    for shift, (key, domain) in enumerate(inputs):
        assert cpu.prf(key, domain, shift) == portable.prf(key, domain) == prf(key, domain)


def test_hash_of_every_split_around_the_block_boundaries(cpu, portable, rng):
    sizes = [0, 1, 7, 32, 63, 64, 65, 128, 256, 321]
    for shift, lengths in enumerate(itertools.product(sizes, sizes)):
        domain, prefix, data = (rng.randbytes(size) for size in (16, *lengths))
        expected = H(domain, prefix + data)
        assert cpu.hash(domain, prefix, data, shift) == portable.hash(domain, prefix, data)
        assert portable.hash(domain, prefix, data) == expected


def test_hash_may_overwrite_its_input(cpu):
    data = b"\xff" * 150
    address = cpu.put(2, data)
    cpu.machine.call("sigtel_hash", address + 100, cpu.put(1, bytes(16)), address, 150, 0, 0)
    assert cpu.machine.read(address + 100, 32) == H(bytes(16), data)


def test_mulsub(cpu, portable, rng):
    for y in [*EDGES, rng.getrandbits(256), rng.getrandbits(256)]:
        cpu.prepare(y)
        portable.prepare(y)
        pairs = [(rng.choice(EDGES), e) for e in EDGES] + [(TOP, TOP)]
        # Results next to 0 and q, where the last subtraction is decided.
        e = rng.getrandbits(256)
        pairs += [((e * y + s) % Q, e) for s in (0, 1, -1)]
        pairs += [(rng.getrandbits(256), rng.getrandbits(256)) for _ in range(6)]
        for r, e in pairs:
            found = cpu.mulsub(r, e, rng.randrange(64))
            assert found == portable.mulsub(r, e) == (r - e * y) % Q


def test_finish_reduces_any_sum_and_wipes_it(cpu, rng):
    totals = [*EDGES, 2**312 - 1, *(rng.getrandbits(312) for _ in range(30))]
    for quotient in 1, 255, 256, 2**16, 2**32 - 1, 2**32, 2**64 - 1, 2**64, 2**312 // Q - 1:
        totals += [quotient * Q + rest for rest in (-1, 0, 1, Q // 41)]
    for total in totals:
        assert cpu.finish(total) == total % Q
        assert cpu.machine.read(cpu.state, 40) == bytes(40)


def test_add_carries_to_the_top(cpu, rng):
    cases = [(0, TOP), (TOP, TOP), (2**304 - 1, 1), (rng.getrandbits(311), rng.getrandbits(256))]
    for shift, (total, term) in enumerate(cases):
        cpu.machine.write(cpu.state, total.to_bytes(40, "little"))
        cpu.machine.call("sigtel_scalar_add", cpu.state, cpu.number(1, term, shift))
        assert integer(cpu.machine.read(cpu.state, 40)) == total + term


def test_reduce(cpu):
    for value in EDGES:
        assert integer(cpu.output("scalar_reduce", 31, cpu.number(1, value))) == value % Q


def test_wipe_copy_and_xor(cpu, rng):
    for size, shift in itertools.product([0, 1, 3, 4, 7, 8, 15, 16, 17, 33, 300], [0, 1, 4, 10]):
        old, new = rng.randbytes(size), rng.randbytes(size)
        source = cpu.put(1, new, shift // 4)
        assert cpu.output("wipe", size, size, shift=shift) == bytes(size)
        assert cpu.output("copy", size, source, size, shift=shift) == new
        assert cpu.output("xor", size, source, size, shift=shift, initial=old) == xor(old, new)


def test_cycles_and_addresses_do_not_depend_on_secrets(device, rng):
    def costs(a, b, c):
        secret = a.to_bytes(32, "little")
        for step in (
            lambda: device.prf(secret, bytes(16)),
            lambda: device.hash(bytes(16), secret, secret * 2),
            lambda: device.prepare(a),
            lambda: device.mulsub(b, c),
            lambda: device.finish(b * 2**56 + c % 2**56),
            lambda: device.finish(b),
            lambda: device.machine.call("sigtel_scalar_add", device.state, device.number(1, c)),
        ):
            step()
            yield device.machine.cost

    secrets = [[edge] * 3 for edge in EDGES]
    secrets += [[rng.getrandbits(256) for _ in range(3)] for _ in range(10)]
    assert len({tuple(costs(*values)) for values in secrets}) == 1


@pytest.mark.parametrize("build", TUNED, ids="-".join)
def test_assembly_leaves_nothing_secret_on_the_stack(build, rng):
    cpu = Primitives(*build, strict=False)  # interrupts would hide them
    top = 0x2200 if build[0] == "avr" else 0x20080000

    def leftovers(secret):
        cpu.prepare(integer(secret))
        for step in (
            lambda: cpu.prf(secret, bytes(16)),
            lambda: cpu.hash(bytes(16), secret, secret * 2),
            lambda: cpu.mulsub(integer(secret), TOP),
        ):
            cpu.machine.write(top - 512, bytes(512))
            step()
            yield cpu.machine.read(top - 512, 512)

    assert list(leftovers(rng.randbytes(32))) == list(leftovers(rng.randbytes(32)))
