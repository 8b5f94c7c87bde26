"""FourQlib, which `make test-programs` builds. Scalars are ints below 2^256."""

import ctypes
from functools import cache
from pathlib import Path

LIBRARY = Path(__file__).parents[2] / "build/peers/fourqlib.so"


@cache
def _library():
    library = ctypes.CDLL(LIBRARY)
    library.peer_decode.restype = library.peer_mul_double.restype = ctypes.c_bool
    return library


def _packed(scalars):
    return ctypes.create_string_buffer(b"".join(k.to_bytes(32, "little") for k in scalars))


def decode(encoded):
    """x and y, or None. FourQlib checks neither the form nor the subgroup."""
    out = ctypes.create_string_buffer(64)
    return out.raw if _library().peer_decode(out, encoded) else None


class _Batch:
    """A prepared call. `run` does only FourQlib's multiplications, and returns how many."""

    def __init__(self, count):
        self.count = ctypes.c_size_t(count)
        self.out = ctypes.create_string_buffer(64 * count)

    def results(self):
        encoded = ctypes.create_string_buffer(32 * self.run())
        _library().peer_encode(encoded, self.out, self.count)
        return [encoded[at : at + 32] for at in range(0, len(encoded), 32)]


class MulBase(_Batch):
    def __init__(self, scalars):
        super().__init__(len(scalars))
        self.scalars = _packed(scalars)

    def run(self):
        _library().peer_mul_base(self.out, self.scalars, self.count)
        return self.count.value


class MulDouble(_Batch):
    def __init__(self, s, e, publics):
        super().__init__(len(publics))
        keys = ctypes.create_string_buffer(b"".join(map(decode, publics)))
        self.inputs = _packed(s), _packed(e), keys

    def run(self):
        assert _library().peer_mul_double(self.out, *self.inputs, self.count)
        return self.count.value
