from typing import Annotated

import typer

from sigtel.commands._options import Db


def command(device: Annotated[str, typer.Argument(help="The device's name.")], db: Db) -> None:
    """Have a device prove that a record is fresh. `sigtel status DEVICE` shows the answer."""
    from sigtel.db import Database
    from sigtel.db.fleet import issue_challenge

    with Database(db) as database:
        challenge = issue_challenge(database, device)
    print(f"{device}: challenge {challenge.hex()} goes out with the next acknowledgement")
