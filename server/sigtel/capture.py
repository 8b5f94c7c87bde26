"""Reads frames from a file: a CBOR sequence, or a capture of a serial line."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from sigtel.errors import SigtelError
from sigtel.sequence import FRAME_START, Received, split_sequence
from sigtel.serial_line import split_capture

MAX_DROUGHT = 64 << 20
"""Bytes without a frame after which a file is given up."""

_CHUNK_SIZE = 1 << 18
_SERIAL_FRAME = re.compile(rb"~1F[A-Za-z0-9+/]{24}")


def read_frames(file: BinaryIO, name: object) -> Iterator[Received]:
    """The kind of the first frame says what kind of file it is. Errors mention `name`."""
    drought = 0

    def chunks() -> Iterator[bytes]:
        nonlocal drought
        while chunk := file.read(_CHUNK_SIZE):
            if (drought := drought + len(chunk)) > MAX_DROUGHT:
                raise SigtelError(f"{name} has {MAX_DROUGHT >> 20} MiB without a frame")
            yield chunk

    for received in _split(chunks(), name):
        drought = 0
        yield received


def _split(chunks: Iterator[bytes], name: object) -> Iterable[Received]:
    read: list[bytes] = []
    for chunk in chunks:
        window = (read[-1][-32:] if read else b"") + chunk
        read.append(chunk)
        binary, text = FRAME_START.search(window), _SERIAL_FRAME.search(window)
        # Noise on a line can look like the start of a binary frame, but hardly at its first byte.
        if text and not FRAME_START.match(read[0]):
            return split_capture(chain(read, chunks))
        if binary:
            break
    else:
        if read and read[0].startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise SigtelError(f"{name} is UTF-16 text; save the capture as raw bytes or UTF-8")
    return split_sequence(chain(read, chunks))
