"""Plain SQL with `?` placeholders, for statements that run once a frame.

SQLAlchemy's handling of parameters and rows would cost more than the statements themselves.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection


def marks(count: int, group: str = "?") -> str:
    return ", ".join([group] * count)


def fetch(connection: Connection, sql: str, parameters: Sequence[object]) -> Sequence[Any]:
    with connection.exec_driver_sql(_dialect(connection, sql), tuple(parameters)) as result:
        return result.cursor.fetchall()


def execute_many(connection: Connection, sql: str, rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        connection.exec_driver_sql(_dialect(connection, sql), list(rows))


def _dialect(connection: Connection, sql: str) -> str:
    return sql if connection.dialect.paramstyle == "qmark" else sql.replace("?", "%s")
