"""What a signature scheme gives the server. Each module of sigtel.schemes implements it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, final

from sigtel.errors import SigtelError
from sigtel.frame import Frame
from sigtel.keys import UNLIMITED, DeviceKey
from sigtel.publickey import KeyHeader, PublicKey
from sigtel.signer import Backend

Options = Mapping[str, Any]
"""A value for each of a scheme's options, by name."""


@dataclass(frozen=True)
class Option:
    """A command-line option of a scheme's own. Schemes that share a name share its type."""

    name: str
    """As in Python: `second_chance` is `--second-chance`."""
    type: Any
    """`int`, `str`, `bool` (a flag), `Path` or `list[str]` (repeatable)."""
    help: str
    default: Any = None


def resolve(declared: Sequence[Option], given: Options | None) -> Options:
    """The value of each declared option: the one given, or else its default."""
    values = {name: value for name, value in (given or {}).items() if value is not None}
    return {option.name: values.get(option.name, option.default) for option in declared}


@dataclass(frozen=True)
class KeyMaterial:
    """What provisioning derives from a device key."""

    public: bytes = b""
    """Becomes `KeyHeader.public`."""
    slot_size: int = 0
    slot_count: int = 0
    slots: Iterable[bytes] = ()
    """Runs of whole slots, in order. A generator keeps a large key out of memory."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Further secret files by suffix: `party1` becomes NAME.party1."""


@dataclass(slots=True)
class Claim:
    """A frame and the key it names. Scheme and key id match, and the index is below the count."""

    frame: Frame
    key: PublicKey
    evidence: bytes | None = None
    """In an audit, what `Valid.evidence` was. It must be checked, and nobody asked."""


@dataclass(frozen=True, slots=True)
class Chain:
    """Where the chain of a key stands."""

    state: bytes
    next_index: int
    """One more than the index last accepted."""
    ack_key: bytes | None = None
    """None in an audit, and for a key that was enrolled without one."""
    nonce: bytes | None = None
    """What a request to resynchronise carries until the chain next moves. None if `ack_key` is."""
    restored: bool = False
    """The database came from a backup: only a restart that answers `nonce` may be valid."""
    replay: bool = False
    """The frame is being checked after the event, so a restart's nonce and MAC cannot be."""


@dataclass(slots=True)
class Valid:
    record: bytes
    """The whole signed record, with any part that travelled in the signature."""
    evidence: bytes | None = None
    """What an audit needs beyond frame and key. Equal evidence is stored once."""
    state: bytes | None = None
    """From a chained scheme: the state after this frame."""


@dataclass(slots=True)
class Rejected:
    """These bytes will never be valid. The device is told so."""

    reason: str


@dataclass(slots=True)
class Pending:
    """Cannot be checked yet. The frame is kept and tried again, and the device is told nothing."""

    reason: str


@dataclass(slots=True)
class Retryable:
    """Failed, but perhaps by another's fault. Reported as rejected, and treated as `Pending`."""

    reason: str


@dataclass(slots=True)
class Resync:
    """Does not continue the chain. The device is asked to restart it."""

    reason: str
    pending: bool = False
    """The frame is ahead of the chain, so keep it and try again when the chain has moved."""


@dataclass(slots=True)
class Salvaged:
    """Probably genuine, but unproven. Shown as rejected with its record, and never stored."""

    reason: str
    record: bytes


Outcome = Valid | Rejected | Pending | Retryable | Resync | Salvaged


class _Closable:
    def close(self) -> None:
        """Releases connections and threads."""


class BatchVerifier(_Closable, ABC):
    """Checks signatures that do not depend on each other."""

    @abstractmethod
    def verify(self, claims: Sequence[Claim]) -> Sequence[Outcome]:
        """An outcome for each claim. The claims may be of many keys."""


class ChainVerifier(_Closable, ABC):
    """Checks signatures that each depend on the one before. The caller keeps the state."""

    @abstractmethod
    def start(self, key: PublicKey) -> bytes:
        """The state before the first frame."""

    @abstractmethod
    def step(self, claim: Claim, chain: Chain) -> Outcome:
        """Checks a frame of any index. Only `Valid` moves the chain."""


class Link(NamedTuple):
    """The hash that a frame binds, and its own, which the next frame binds."""

    previous: bytes
    head: bytes


class Scheme(ABC):
    """Refusals are raised as `SigtelError`, and warnings go to the `sigtel` logger."""

    name: str
    number: int
    default_count: int = UNLIMITED
    max_count: int = UNLIMITED
    default: bool = False
    """Provisioning uses this scheme when none is named."""
    research: bool = False
    """Provisioning and enrolment need `--allow-research`."""
    chained: bool = False
    """Its verifier is a `ChainVerifier`."""
    head_only: bool = False
    """Old signatures can be forged, so they never make a conflict. Needs `link`."""
    provision_options: Sequence[Option] = ()
    verify_options: Sequence[Option] = ()
    exports: Mapping[str, Callable[[Frame], bytes]] = MappingProxyType({})
    """Further formats of `sigtel export`, each with the encoder of one accepted frame."""

    @final
    def check_use(self, count: int, allow_research: bool) -> None:
        if self.research and not allow_research:
            raise SigtelError(f"{self.name} is for research only, and needs --allow-research")
        if not 1 <= count <= self.max_count:
            raise SigtelError(
                f"a {self.name} key has 1 to {self.max_count} signatures, not {count}"
            )

    def configure(self, count: int | None, options: Options) -> tuple[int, bytes]:
        """The count and the parameters (up to 7 bytes) of a new key."""
        return count or self.default_count, b""

    @abstractmethod
    def generate(self, key: DeviceKey) -> KeyMaterial:
        """Derives the public key."""

    def backend(self, key: DeviceKey, secret: Path) -> Backend:
        """What signs with the file `secret` on the host. By default, `sigtel_scheme_NAME` in C."""
        return Backend.native(self.name)

    @abstractmethod
    def check_key(self, header: KeyHeader) -> None:
        """Refuses a public key with bad parameters, sizes or points, before it is ever used."""

    @abstractmethod
    def verifier(self, options: Options, *, service: bool) -> BatchVerifier | ChainVerifier:
        """A verifier for one thread at a time. A `service` must hold no signing secret."""

    def link(self, frame: Frame) -> Link | None:
        """The frame's place in a hash chain, unverified. None if it is too damaged to have one."""
        return None
