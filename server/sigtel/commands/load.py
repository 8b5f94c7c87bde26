from pathlib import Path
from typing import Annotated

import typer

from sigtel.commands._options import Baud, Timeout
from sigtel.control import load_key
from sigtel.ports import DEFAULT_BAUD, open_channel
from sigtel.rekeying import load_bundle, read_bundle


def command(
    secret: Annotated[Path, typer.Argument(help="NAME.secret, which is retired, or NAME.bundle.")],
    port: Annotated[str, typer.Option(help="The device's serial port, or a pyserial URL.")],
    baud: Baud = DEFAULT_BAUD,
    timeout: Timeout = 10,
) -> None:
    """Move a key onto a device that has none, or send it a re-key bundle."""
    if secret.suffix == ".bundle":
        bundle = read_bundle(secret)
        with open_channel(port, baud, timeout) as channel:
            status = load_bundle(channel, bundle, timeout)
        print(f"the device has key {status.key_id.hex()}")
        return
    with open_channel(port, baud, timeout) as channel:
        status = load_key(channel, secret)
    print(f"the device has key {status.key_id.hex()}, and {secret} is retired")
