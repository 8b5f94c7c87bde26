"""Runs the C core on the host, an ATmega2560 in simavr, and Cortex-M in Unicorn or QEMU."""

from tests.emulators.backend import Backend, SchemeError, Signed
from tests.emulators.loader import machine
from tests.emulators.machine import U32, Cost

TARGETS = ("host", "avr", "m0", "m4")

__all__ = ["TARGETS", "U32", "Backend", "Cost", "SchemeError", "Signed", "machine"]
