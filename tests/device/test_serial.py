"""The device's end of the serial line, against the model."""

import random

import pytest

from tests.device import ffi, lib
from tests.models.protocol import line

ffi.cdef("""
    void sigtel_serial_write(void (*put)(void *, const char *, size_t), void *user, int type,
                             const uint8_t *payload, size_t size);
    struct sigtel_serial_decoder {
        uint8_t *buffer; size_t capacity, size; uint16_t bits; uint8_t bit_count, stage, type;
    };
    uint8_t sigtel_serial_read(struct sigtel_serial_decoder *decoder, uint8_t byte);
""")


def written(payload):
    text = bytearray()

    @ffi.callback("void (void *, const char *, size_t)")
    def put(_, characters, size):
        text.extend(ffi.buffer(characters, size))

    lib.sigtel_serial_write(put, ffi.NULL, ord("F"), payload, len(payload))
    return text


def read(stream, capacity=64):
    buffer = ffi.new("uint8_t[]", capacity + 1)
    decoder = ffi.new("struct sigtel_serial_decoder *", {"buffer": buffer, "capacity": capacity})
    messages = []
    for byte in stream:
        if kind := lib.sigtel_serial_read(decoder, byte):
            messages.append((bytes([kind]), bytes(buffer)[: decoder.size]))
    assert buffer[capacity] == 0
    return messages


def test_every_length_is_written_and_read_as_specified():
    chance = random.Random(1)
    for size in range(130):
        payload = chance.randbytes(size)
        assert written(payload) == line(b"F", payload)
        assert read(line(b"A", payload), size + 4) == [(b"A", payload)]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b""])
def test_messages_are_found_among_logs_and_noise(ending):
    chance = random.Random(31629)
    payloads = [chance.randbytes(38) for _ in range(200)]
    stream = b""
    for payload in payloads:
        cut_short = line(b"A", payload)[: chance.randrange(50)]
        stream += chance.choice([b"[00:01] <inf> ~1 up\n", b"uart:~$ ", b"~", b"~1", cut_short])
        stream += line(b"A", payload)[:-1] + ending + b"\x00" + chance.randbytes(9)
    assert read(stream) == [(b"A", payload) for payload in payloads]


def test_a_damaged_or_oversized_message_is_dropped_and_the_next_is_read():
    good = line(b"C", bytes(range(20)))
    for at in range(len(good) - 1):
        damaged = bytearray(good)
        damaged[at] ^= 2
        assert read(damaged + good) == [(b"C", bytes(range(20)))]
    assert read(line(b"C", bytes(61)) + good) == [(b"C", bytes(range(20)))]
