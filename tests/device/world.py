"""A device on a toy backend, with a server that checks the safety rules on every frame."""

import copy
import struct
from dataclasses import dataclass, field

import cbor2

from tests.device import CHAINED, TOYS, Device, PowerCut
from tests.models import protocol
from tests.models.primitives import H, Key


@dataclass
class Ledger:
    accepted: set = field(default_factory=set)
    """Records that the device took."""
    received: dict = field(default_factory=dict)
    """The record under each index."""
    units: dict = field(default_factory=dict)
    """The frame that each unit of a chain's key material has signed."""
    state: tuple = (0, 0, bytes(8))
    """The unit, length and history that continue the chain."""
    restarts: int = 0
    records: int = 0

    def copy(self):
        return Ledger(*map(copy.copy, vars(self).values()))


class World:
    def __init__(self, scheme, count=2**32 - 1, params=bytes(7), **setup):
        self.key = Key.example(scheme, count=count, params=params)
        self.device = Device(TOYS[scheme], **setup)
        self.ledger = Ledger()
        self.frame = None
        assert self.device.install(self.key) == 0

    def snapshot(self):
        return self.device.snapshot(), self.ledger.copy(), self.frame

    def restore(self, snapshot):
        self.device.restore(snapshot[0])
        self.ledger, self.frame = snapshot[1].copy(), snapshot[2]

    def _observe(self):
        frame = self.device.sent()
        if frame is None:
            return
        self.frame = frame
        _, key_id, index, record, signature = cbor2.loads(frame)
        assert key_id == self.key.id
        assert index < self.key.count
        assert self.ledger.received.setdefault(index, record) == record, "an index was reused"
        if self.key.scheme == CHAINED:
            self._follow_chain(frame, record, *struct.unpack("<II8s8x", signature))

    def _follow_chain(self, frame, record, unit, length, history):
        ledger = self.ledger
        if unit in ledger.units:
            assert ledger.units[unit] == frame, "a one-time key signed two frames"
            return
        assert unit > max(ledger.units, default=-1), "the chain went back"
        if (unit, length, history) != ledger.state:
            assert length == 0, "the chain neither continued nor restarted"
            ledger.restarts += 1
        ledger.units[unit] = frame
        digest = H(bytes(16), history + record)
        ledger.state = (unit + 1 + digest[8] % 3, length + 1, digest[:8])

    def _run(self, call, *arguments):
        try:
            return call(*arguments)
        finally:
            self._observe()

    def submit(self):
        self.ledger.records += 1
        record = b"record %d" % self.ledger.records
        result = self._run(self.device.sign, record)
        if result == 0:
            self.ledger.accepted.add(record)
        return result

    def poll(self):
        """The frame that the device sent, if it sent one."""
        self.frame = None
        self._run(self.device.poll)
        return self.frame

    def answer(self, kind=protocol.ACKNOWLEDGE, argument=bytes(8)):
        return self.device.receive(protocol.reply(self.key, self.frame, kind, argument))

    def deliver(self):
        if self.poll() and not self.device.setup.one_way:
            self.answer()

    def drain(self):
        for _ in range(2 * self.device.view.queued + 3):
            self.deliver()
        assert self.device.view.queued == 0

    def reboot(self):
        self.device.fuse(-1)
        assert self.device.boot() == 0

    def survive(self, step):
        """Runs a step, and boots again if power fails in it. Returns whether it did."""
        try:
            step()
        except PowerCut:
            self.reboot()
            return True
        return False

    def missing(self):
        return self.ledger.accepted - set(self.ledger.received.values())

    def assert_once_each(self):
        assert len(set(self.ledger.received.values())) == len(self.ledger.received)
