"""SEMECS. docs/schemes/semecs.md specifies it."""

from collections.abc import Sequence

from sigtel import fourq
from sigtel._native import ffi, lib
from sigtel.errors import SigtelError
from sigtel.keys import DeviceKey
from sigtel.publickey import KeyHeader
from sigtel.scheme import (
    BatchVerifier,
    Claim,
    KeyMaterial,
    Options,
    Outcome,
    Rejected,
    Scheme,
    Valid,
)
from sigtel.schemes._parallel import slots_on_all_cores

SIGNATURE_SIZE = 63
SLOT_SIZE = 64
_RECOVERED_SIZE = 32

_REASONS = {
    lib.SIGTEL_SEMECS_UNREDUCED: "the signature's s is not below the group order",
    lib.SIGTEL_SEMECS_MISMATCH: "the signature does not match",
    lib.SIGTEL_SEMECS_BAD_LENGTH: "the length inside the signature is over 31",
    lib.SIGTEL_SEMECS_BAD_PADDING: "the padding inside the signature is not zero",
    lib.SIGTEL_SEMECS_STRAY_BODY: "a body follows a record that ends inside the signature",
}


class SemecsVerifier(BatchVerifier):
    def verify(self, claims: Sequence[Claim]) -> Sequence[Outcome]:
        sized = [claim for claim in claims if len(claim.frame.signature) == SIGNATURE_SIZE]
        outcomes = _verify(sized)
        if len(sized) == len(claims):
            return outcomes
        checked = iter(outcomes)
        return [
            next(checked)
            if (size := len(claim.frame.signature)) == SIGNATURE_SIZE
            else Rejected(f"the signature has {size} bytes, not {SIGNATURE_SIZE}")
            for claim in claims
        ]


def _verify(claims: list[Claim]) -> list[Outcome]:
    count = len(claims)
    frames = [claim.frame for claim in claims]
    bodies = [frame.body for frame in frames]
    slots = b"".join(
        [claim.key.read_at(claim.frame.index * SLOT_SIZE, SLOT_SIZE) for claim in claims]
    )
    if len(slots) != count * SLOT_SIZE:
        raise SigtelError("a public key is missing some of its slots")
    # This list keeps the keys alive during the call, even if the cache drops them.
    keys = [fourq.public_key(claim.key.header.public) for claim in claims]
    verdicts = ffi.new("uint8_t[]", count)
    out = ffi.new("uint8_t[]", count * _RECOVERED_SIZE)
    lib.sigtel_semecs_verify(
        verdicts,
        out,
        keys,
        b"".join([frame.key_id for frame in frames]),
        [frame.index for frame in frames],
        b"".join([frame.signature for frame in frames]),
        slots,
        b"".join(bodies),
        list(map(len, bodies)),
        count,
    )
    recovered = bytes(ffi.buffer(out))
    starts = range(1, len(recovered), _RECOVERED_SIZE)
    return [
        Rejected(_REASONS[verdict])
        if verdict
        else Valid(recovered[at : at + recovered[at - 1]] + body)
        for verdict, at, body in zip(bytes(ffi.buffer(verdicts)), starts, bodies, strict=True)
    ]


class Semecs(Scheme):
    name = "semecs"
    number = 1
    default = True
    default_count = 1 << 17
    max_count = 1 << 20

    def generate(self, key: DeviceKey) -> KeyMaterial:
        secret = key.to_bytes()

        def make(first: int, count: int) -> bytes:
            slots = ffi.new("uint8_t[]", count * SLOT_SIZE)
            lib.sigtel_semecs_slots(slots, secret, first, count)
            return bytes(ffi.buffer(slots))

        public = ffi.new("uint8_t[]", fourq.POINT_SIZE)
        lib.sigtel_semecs_public_point(public, secret)
        slots = slots_on_all_cores(make, key.count)
        return KeyMaterial(bytes(ffi.buffer(public)), SLOT_SIZE, key.count, slots)

    def check_key(self, header: KeyHeader) -> None:
        if any(header.params):
            raise SigtelError("a semecs key has no parameters")
        if not 1 <= header.count <= self.max_count:
            raise SigtelError(f"a semecs key makes 1 to {self.max_count} signatures")
        if (header.slot_size, header.slot_count) != (SLOT_SIZE, header.count):
            raise SigtelError(f"a semecs key has a slot of {SLOT_SIZE} bytes for each signature")
        try:
            fourq.public_key(header.public)
        except fourq.InvalidPointError as error:
            raise SigtelError(f"the public key is invalid: {error}") from None

    def verifier(self, options: Options, *, service: bool) -> SemecsVerifier:
        return SemecsVerifier()


SCHEMES = (Semecs(),)
