"""The records that the telemetry API builds, read back by an independent CBOR decoder."""

from decimal import Decimal

import cbor2
import pytest

from tests.device import UNORDERED, Fault
from tests.device.world import World
from tests.models import protocol

READING = ("temp", "Cel", 2150, -2)
BOOT = {"B": 1, "U": 0, "P": -1}


def last_record(world):
    return cbor2.loads(cbor2.loads(world.poll())[3])


def sent_record(world, *readings, **fields):
    assert world.device.submit(*readings or [READING], **fields) == 0
    record = last_record(world)
    world.answer()
    return record


@pytest.fixture
def world():
    return World(UNORDERED, frame_size=4096, outbox_sector_size=4096)


def test_readings_arrive_exactly(world):
    record = sent_record(
        world,
        READING,
        ("größe", None, -(2**63), 0, -1500),
        ("count", None, 2**63 - 1, 127, -60000),
        unix_s=1_800_000_000,
        unix_ms=250,
        uptime_s=7,
        version="1.2.3",
        image_hash=bytes(range(32)),
        capacity=256,
    )
    assert record == [
        {-3: Decimal("1800000000.250"), 0: "temp", 1: "Cel", 2: Decimal("21.50")},
        {0: "größe", 2: -(2**63), 6: Decimal("-1.5")},
        {0: "count", 2: Decimal(f"{2**63 - 1}e127"), 6: -60}
        | {"B": 1, "U": 7, "P": -1, "V": "1.2.3", "H": bytes(range(32))},
    ]


@pytest.mark.parametrize(("unix_s", "dated"), [(0, False), (2**28 - 1, False), (2**28, True)])
def test_a_device_with_no_clock_gives_no_date(world, unix_s, dated):
    assert (-3 in sent_record(world, unix_s=unix_s)[0]) == dated


@pytest.mark.parametrize("count", [1, 23, 24, 255])
def test_a_pack_of_any_length(world, count):
    record = sent_record(world, *[("n", None, n) for n in range(count)], capacity=3000)
    assert [reading[2] for reading in record] == list(range(count))


def test_only_the_first_record_of_a_boot_describes_it(world):
    assert sent_record(world, version="1")[0].items() >= (BOOT | {"V": "1"}).items()
    assert sent_record(world, version="1")[0].keys() == {0, 1, 2, "B", "U"}
    world.reboot()
    assert sent_record(world)[0].items() >= {"B": 2, "P": 1}.items()


@pytest.mark.parametrize(("clean", "previous"), [(False, None), (True, 1)])
def test_without_an_outbox_the_last_index_is_known_after_a_clean_stop(clean, previous):
    world = World(UNORDERED, outbox_sectors=0)
    for _ in range(2):
        world.submit()
    if clean:
        world.device.close()
    world.reboot()
    world.device.submit(READING)
    assert cbor2.loads(cbor2.loads(world.device.sent())[3])[0]["P"] == previous


def test_dropped_readings_are_counted_in_a_later_record_even_after_a_reset():
    world = World(UNORDERED)
    while world.submit() == 0:
        pass
    assert world.device.submit(READING, READING) == Fault.FULL
    assert world.device.submit(READING) == Fault.FULL
    world.reboot()
    world.drain()
    assert sent_record(world)[0]["D"] == 3
    assert "D" not in sent_record(world)[0]


def test_a_refusal_and_a_challenge_are_signed_in_the_next_record(world):
    for kind, field, value in (protocol.REFUSE, "L", 1), (protocol.CHALLENGE, "C", b"8 bytes!"):
        world.submit()
        world.poll()
        world.answer(kind, b"8 bytes!")
        assert sent_record(world)[0][field] == value
        assert field not in sent_record(world)[0]


def test_a_record_never_outgrows_its_buffer(world):
    """The rig checks a guard byte behind the buffer."""
    fields = {"version": "v" * 23, "image_hash": bytes(32), "uptime_s": 2**32 - 1}
    results = []
    for capacity in range(140):
        results.append(world.device.submit(READING, capacity=capacity, **fields))
        world.drain()
    assert results == [Fault.TOO_BIG] * 128 + [0] * 12
    assert world.device.view.next_index == 12


@pytest.mark.parametrize(
    ("readings", "fields", "fault"),
    [
        ([], {}, Fault.INVALID),
        ([("", None, 1)], {}, Fault.INVALID),
        ([(None, None, 1)], {}, Fault.INVALID),
        ([READING], {"version": "v" * 24}, Fault.INVALID),
        ([READING], {"unix_s": 2**30, "unix_ms": 1000}, Fault.INVALID),
        ([READING] * 256, {"capacity": 8000}, Fault.TOO_BIG),
    ],
)
def test_a_bad_record_spends_no_index(world, readings, fields, fault):
    assert world.device.submit(*readings, **fields) == fault
    assert world.device.view.next_index == 0
