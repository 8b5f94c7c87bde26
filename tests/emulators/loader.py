"""Puts firmware on the right kind of machine."""

from tests.emulators import build
from tests.emulators.machine import Avr, Emulated, Host
from tests.emulators.qemu import Qemu


def machine(target, roots, *, profile="speed", strict=False, **options):
    """Builds and loads firmware that has the symbols in `roots`. `options` go to build.image().

    `target` is host, avr, m0 or m4; or qemu-m0, qemu-m3 or qemu-m4, which count nothing.
    A strict AVR is interrupted after every instruction. A strict Cortex-M traces data addresses
    and checks their alignment.
    """
    cpu = target.removeprefix("qemu-")
    path = build.image(cpu, profile, roots, **options)
    if target != cpu:
        return Qemu(path, cpu)
    if target == "host":
        return Host(path)
    if target == "avr":
        return Avr(path, target, "atmega2560", strict)
    return Emulated(path, target, f"cortex-{target}", strict)
