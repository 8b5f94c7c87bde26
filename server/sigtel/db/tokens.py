"""Access tokens. Only their hashes are stored: 256 random bits need no slower hash than SHA-256."""

import hmac
import secrets
from enum import StrEnum
from hashlib import sha256

from sqlalchemy import delete, select

from sigtel.db.database import Database, now_ms
from sigtel.db.schema import tokens
from sigtel.errors import SigtelError

SESSION_SECONDS = 12 * 3600

_MAX_NAME_LENGTH = 200


class Role(StrEnum):
    READ = "read"
    ADMIN = "admin"
    """Also reads."""


def create_token(database: Database, name: str, role: Role) -> str:
    if not name.strip() or not name.isprintable() or len(name) > _MAX_NAME_LENGTH:
        raise SigtelError(f"a token's name is 1 to {_MAX_NAME_LENGTH} printable characters")
    token = "sigtel_" + secrets.token_urlsafe(32)
    with database.write() as connection:
        if connection.scalar(select(tokens.c.name).where(tokens.c.name == name)):
            raise SigtelError(f"a token named {name!r} exists; revoke it first")
        row = {"name": name, "role": role, "digest": _digest(token), "created_at": now_ms()}
        connection.execute(tokens.insert().values(row))
    return token


def revoke_token(database: Database, name: str) -> None:
    statement = delete(tokens).where(tokens.c.name == name)
    with database.write() as connection:
        if not name.isprintable() or not connection.execute(statement).rowcount:
            raise SigtelError(f"there is no token named {name!r}")


def list_tokens(database: Database) -> list[tuple[str, str, int]]:
    """The name, role and time of creation of each."""
    rows = database.fetch("SELECT name, role, created_at FROM tokens ORDER BY name", ())
    return [tuple(row) for row in rows]


def find_token(database: Database, token: str) -> tuple[str, Role] | None:
    """Its name and role."""
    rows = database.fetch("SELECT name, role FROM tokens WHERE digest = ?", [_digest(token)])
    return (rows[0][0], Role(rows[0][1])) if rows else None


def open_session(token: str) -> str:
    """What a browser keeps instead of the token. It only reads, and it ends with the token."""
    return _session(_digest(token), str(now_ms() + SESSION_SECONDS * 1000))


def is_session(database: Database, session: str) -> bool:
    end = session.partition(".")[0]
    if not (session.isascii() and end.isdecimal() and len(end) < 20 and int(end) > now_ms()):
        return False
    rows = database.fetch("SELECT digest FROM tokens", ())
    return any(hmac.compare_digest(session, _session(digest, end)) for (digest,) in rows)


def _session(digest: bytes, end: str) -> str:
    return f"{end}.{hmac.digest(digest, end.encode(), 'sha256').hex()}"


def _digest(token: str) -> bytes:
    return sha256(token.encode()).digest()
