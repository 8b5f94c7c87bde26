from typing import Annotated

import typer

from sigtel.commands._options import Db


def command(
    target: Annotated[str, typer.Argument(help="A device, for all its keys, or one key's id.")],
    db: Db,
) -> None:
    """Accept no further record under a key. Those already stored stay."""
    from sigtel.db import Database
    from sigtel.db.fleet import revoke

    with Database(db) as database:
        for key in revoke(database, target):
            print(f"{key.device}: key {key.key_id.hex()} revoked")
