import asyncio
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Annotated, Any

import typer

from sigtel.commands._options import Db, scheme_options


@scheme_options(lambda scheme: scheme.verify_options)
def command(
    db: Db,
    nats: Annotated[list[str], typer.Option(metavar="URL", help="A NATS server. Repeat for each.")],
    replicas: Annotated[
        int | None,
        typer.Option(min=1, max=5, help="Copies of a new stream. [default: one a server, up to 3]"),
    ] = None,
    **options: Any,
) -> None:
    """Verify and store the frames that `sigtel serve --nats` queues. Run any number of these."""
    from sigtel.cluster.worker import work
    from sigtel.db import Database
    from sigtel.pipeline import Pipeline

    with (
        Database(db, create=True) as database,
        Pipeline(database, options, service=True) as pipeline,
    ):
        copies = replicas or min(3, len(nats))
        asyncio.run(
            _until_signalled(work(pipeline, nats, copies, lambda: print("ready", flush=True)))
        )


async def _until_signalled(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with suppress(asyncio.CancelledError):
        await task
