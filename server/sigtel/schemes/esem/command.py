"""`sigtel party`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def party(
    files: Annotated[
        list[Path], Argument(help="Party files, or folders of them: one file for each device.")
    ],
    listen: Annotated[str, Option(metavar="HOST:PORT", help="Port 0 picks a free one.")],
    token_file: Annotated[Path, Option(help="Holds the token that verifiers must present.")],
    tls_cert: Annotated[Path | None, Option(help="PEM chain. Optional only on loopback.")] = None,
    tls_key: Annotated[Path | None, Option(help="PEM key, if not in the chain's file.")] = None,
) -> None:
    """Run one commitment party of ESEM keys."""
    from sigtel.schemes.esem.access import read_token
    from sigtel.schemes.esem.party import Party
    from sigtel.schemes.esem.service import create_app, serve

    serve(create_app(Party(files), read_token(token_file)), listen, tls_cert, tls_key)
