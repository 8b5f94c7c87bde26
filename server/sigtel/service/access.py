"""What a request may reach, and who may make it."""

from collections.abc import Hashable
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from sigtel.db import Database
from sigtel.db.tokens import Role, find_token, is_session
from sigtel.service import logs
from sigtel.service.intake import Intake
from sigtel.service.limits import source_of

SESSION_COOKIE = "sigtel_session"

_bearer = HTTPBearer(auto_error=False, description="From `sigtel token create`.")
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def database_of(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


def intake_of(request: Request) -> Intake:
    intake: Intake = request.app.state.intake
    return intake


def sender(request: Request) -> Hashable:
    return source_of(request.client.host if request.client else "")


async def within_rate(request: Request) -> None:
    intake_of(request).limiter.admit(sender(request))


def may_read(request: Request, credentials: Credentials) -> bool:
    if credentials:
        return find_token(database_of(request), credentials.credentials) is not None
    return is_session(database_of(request), request.cookies.get(SESSION_COOKIE, ""))


def reader(request: Request, credentials: Credentials) -> None:
    if not may_read(request, credentials):
        raise _unknown()


def administrator(request: Request, credentials: Credentials) -> None:
    """No cookie counts here, so no other site can act through an operator's browser."""
    token = credentials and find_token(database_of(request), credentials.credentials)
    if not token:
        raise _unknown()
    name, role = token
    if role is not Role.ADMIN:
        raise HTTPException(403, "this needs a token with the admin role")
    target = request.scope["path"]
    logs.info("administration", token=name, path=target, query=dict(request.query_params))


def _unknown() -> HTTPException:
    message = "this needs a token; `sigtel token create` makes one"
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
