"""NAME.ack and NAME.rekey, and the names of a device's files. See docs/key-files.md."""

import os
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sigtel.errors import NewerVersionError, SigtelError

VERSION = 1

Kind = Literal["ack", "rekey"]

_MAGIC = {"ack": b"SIGTEL-A", "rekey": b"SIGTEL-R"}
_CONTENT = struct.Struct("<8sB8sQ32s")
_CHECK = struct.Struct("<I")


@dataclass(frozen=True)
class SharedKey:
    """A symmetric key that a device shares with the server or with the provisioning side."""

    key_id: bytes
    generation: int
    secret: bytes = field(repr=False)


def key_path(folder: Path, name: str, suffix: str) -> Path:
    """Where a file of the device `name` goes. No name can lead out of `folder`."""
    return folder / f"{name}.{suffix}".replace("/", "%2F").replace("\\", "%5C")


def write_private(path: Path, data: bytes) -> None:
    """Durably creates a file that only its owner can read."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def encode_shared_key(kind: Kind, key: SharedKey) -> bytes:
    content = _CONTENT.pack(_MAGIC[kind], VERSION, key.key_id, key.generation, key.secret)
    return content + _CHECK.pack(zlib.crc32(content))


def read_shared_key(path: Path, kind: Kind) -> SharedKey:
    with path.open("rb") as file:
        data = file.read(_CONTENT.size + _CHECK.size + 1)
    magic, version, key_id, generation, secret = _CONTENT.unpack_from(data.ljust(_CONTENT.size))
    if magic != _MAGIC[kind]:
        raise SigtelError(f"{path} is not a sigtel .{kind} file")
    if version > VERSION and len(data) > len(magic):
        raise NewerVersionError(path, version, VERSION)
    key = SharedKey(key_id, generation, secret)
    if data != encode_shared_key(kind, key):
        raise SigtelError(f"{path} is damaged")
    return key
