"""The coupon pool of a Device that was made with `pool_size=Pool.size(...)`."""

import re
from pathlib import Path

from tests.device import ffi, lib

ffi.cdef(re.sub(r"(?m)^#.*$", "", Path(__file__).with_suffix(".h").read_text()))


class Pool:
    def __init__(self, device):
        self._block = lib.rig_pool(device.rig)
        self._end = device.setup.pool_size
        self._spent = set()

    @staticmethod
    def size(coupon_bytes):
        return lib.pool_overhead() + coupon_bytes

    def fill(self, most=2**31):
        """Returns how many coupons it made."""
        return lib.pool_fill(self._block, most)

    @property
    def ready(self):
        return lib.pool_ready(self._block)

    @property
    def memory(self):
        return ffi.buffer(self._block, self._end)[lib.pool_overhead() :]

    def close(self):
        lib.pool_close(self._block)

    def taken(self):
        """(key id, frontier, index, part) of the coupons taken since the last call; 512 at most."""
        log = ffi.cast("struct pool_log *", self._block)
        names = [(bytes(t.key_id), t.frontier, t.index, t.part) for t in log.taken[0 : log.count]]
        log.count = 0
        for name in names:
            assert name not in self._spent, f"coupon {name} was used twice"
            self._spent.add(name)
        return names
