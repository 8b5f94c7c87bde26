#!/usr/bin/env python3
"""An nRF52840 in Renode, which Twister takes for a board on a serial port.

board.py flash --build-dir DIR --board-id ID   chooses the image
board.py serial --board-id ID                  runs it on erased flash, with its UART on stdio
board.py reset --board-id ID                   presses the reset button
"""

import argparse
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tty
from pathlib import Path

FLASH_SIZE = 0x100000
PLATFORM = Path(__file__).resolve().with_name("nrf52840.repl")


def flash(state: Path, build: Path) -> None:
    images = [build / "zephyr/zephyr.hex"]
    if (build / "mcuboot").is_dir():
        images = [build / "mcuboot/zephyr/zephyr.hex", *build.glob("*/zephyr/zephyr.signed.hex")]
    shutil.rmtree(state, ignore_errors=True)
    state.mkdir(mode=0o700)
    os.mkfifo(state / "monitor")
    (state / "erased.bin").write_bytes(b"\xff" * FLASH_SIZE)
    commands = [
        "mach create",
        f"machine LoadPlatformDescription @{PLATFORM}",
        "logLevel 3",
        'emulation SetGlobalQuantum "0.002"',
        f"sysbus LoadBinary @{state}/erased.bin 0",
        *(f"sysbus LoadHEX @{image.resolve()}" for image in images),
        f'emulation CreateUartPtyTerminal "line" "{state}/uart"',
        "connector Connect uart0 line",
        'macro reset "cpu VectorTableOffset 0"',
        "machine Reset",
    ]
    (state / "board.resc").write_text("\n".join(commands) + "\n")


def tell(state: Path, command: str) -> None:
    (state / "monitor").write_text(command + "\n")


def relay(uart: int) -> None:
    peers = {uart: sys.stdout.fileno(), sys.stdin.fileno(): uart}
    while True:
        for source in select.select(peers, [], [])[0]:
            data = os.read(source, 4096)
            if not data:
                return
            while data:
                data = data[os.write(peers[source], data) :]


def serial(state: Path) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform == "linux":
        # Renode's UART loses input when its terminal and its CPU run on different cores.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    command = ["renode", "--disable-gui", "--console", "--plain", str(state / "board.resc")]
    with (state / "monitor").open("r+b", buffering=0) as monitor, (state / "log").open("w") as log:
        renode = subprocess.Popen(command, stdin=monitor, stdout=log, stderr=log)
        try:
            while not (state / "uart").exists():
                if renode.poll() is not None:
                    sys.exit(f"Renode stopped: see {state}/log")
                time.sleep(0.2)
            uart = os.open(state / "uart", os.O_RDWR | os.O_NOCTTY)
            tty.setraw(uart)
            tell(state, "start")
            relay(uart)
        finally:
            renode.kill()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["flash", "serial", "reset"])
    parser.add_argument("--board-id", required=True)
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    args = parser.parse_args()
    state = Path(tempfile.gettempdir(), f"sigtel-{os.getuid()}-{args.board_id}")
    if args.action == "flash":
        flash(state, args.build_dir)
    elif args.action == "serial":
        serial(state)
    else:
        tell(state, "machine Reset")


if __name__ == "__main__":
    main()
