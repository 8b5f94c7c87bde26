"""The HTTP application: its routes, its health check and the status of each error."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from sigtel.db import Database
from sigtel.db.overview import NotFoundError
from sigtel.errors import SigtelError, StorageError
from sigtel.service import fleet_api, ingest_api, logs
from sigtel.service.access import database_of, intake_of, within_rate
from sigtel.service.dashboard import pages
from sigtel.service.intake import Intake
from sigtel.service.limits import Cause, RefusedError

_STATUSES = {
    Cause.MALFORMED: 400,
    Cause.TOO_SLOW: 408,
    Cause.TOO_LARGE: 413,
    Cause.TOO_FAST: 429,
    Cause.UNAVAILABLE: 503,
}


def create_app(database: Database, intake: Intake) -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="sigtel", version=version("sigtel"), docs_url=None, redoc_url=None)
    app.state.database, app.state.intake = database, intake
    app.state.buffered = app.state.downloads = 0
    for router in (ingest_api.router, fleet_api.reading, fleet_api.administration, pages.router):
        app.include_router(router, dependencies=[Depends(within_rate)])
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    app.get("/healthz", tags=["health"])(health)
    app.exception_handler(RefusedError)(_refused)
    app.exception_handler(SigtelError)(_failed)
    return app


def health(request: Request) -> Response:
    """200 if the database answers, the last commit worked and every link is up. Otherwise 503."""
    parts = {"database": True, **intake_of(request).monitor.parts}
    try:
        database_of(request).fetch("SELECT 1 FROM tokens LIMIT 1", ())
    except StorageError:
        parts["database"] = False
    healthy = all(parts.values())
    return JSONResponse({"healthy": healthy, "parts": parts}, 200 if healthy else 503)


async def _refused(request: Request, error: RefusedError) -> Response:
    intake_of(request).refused("http", error)
    headers = {"Retry-After": str(error.retry_seconds)} if error.retry_seconds else {}
    return JSONResponse({"detail": str(error)}, _STATUSES[error.cause], headers)


async def _failed(_: Request, error: SigtelError) -> Response:
    if isinstance(error, StorageError):
        logs.warning("a request failed", cause=error)
        return JSONResponse({"detail": "the database is not available"}, 503)
    return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 400)
