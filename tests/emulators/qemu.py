"""A Cortex-M board in QEMU, driven through its GDB stub on standard input and output."""

import struct
import subprocess
import weakref

from tests.emulators.machine import Image, Machine

BOARDS = {"m0": "microbit", "m3": "mps2-an385", "m4": "mps2-an386"}
STACK = 0x20004000 - 32
RETURN = 8
SP, LR, PC = 13, 14, 15
CHUNK = 1024


def _stop(process):
    with process:
        process.kill()


class Qemu(Machine):
    def __init__(self, path, cpu):
        self.image = Image(path)
        self._free = self.address("_end")
        command = ["qemu-system-arm", "-M", BOARDS[cpu], "-nodefaults", "-display", "none", "-S"]
        self._process = subprocess.Popen(
            [*command, "-gdb", "stdio", "-kernel", path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, _stop, self._process)
        # QEMU sets single registers only for a client that has asked for their description.
        self._ask("qXfer:features:read:target.xml:0,400")
        self._ask(f"Z1,{RETURN:x},2")

    def address(self, name):
        return self.image.symbols[name]

    def write(self, address, data):
        for start in range(0, len(data), CHUNK):
            chunk = bytes(data[start : start + CHUNK])
            self._ask(f"M{address + start:x},{len(chunk):x}:{chunk.hex()}")

    def read(self, address, size):
        starts = range(0, size, CHUNK)
        replies = (self._ask(f"m{address + at:x},{min(CHUNK, size - at):x}") for at in starts)
        return bytes.fromhex("".join(replies))

    def _call(self, pointer, arguments, _size):
        self.write(STACK, b"".join(struct.pack("<I", word) for word in arguments[4:]))
        registers = {**dict(enumerate(arguments[:4])), SP: STACK, LR: RETURN | 1, PC: pointer & ~1}
        for number, value in registers.items():
            self._ask(f"P{number:x}={struct.pack('<I', value).hex()}")
        self._ask("c")
        return int.from_bytes(bytes.fromhex(self._ask("p0")), "little")

    def _ask(self, request):
        self._process.stdin.write(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        self._process.stdin.flush()
        reply = bytearray()
        while reply[-3:-2] != b"#":
            byte = self._process.stdout.read(1)
            if not byte:
                raise RuntimeError("QEMU has stopped")
            reply += byte
        return reply[reply.index(b"$") + 1 : -3].decode()
