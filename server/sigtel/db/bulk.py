"""Plain SQL with `?` placeholders, for statements that run once a frame.

SQLAlchemy's handling of parameters and rows would cost more than the statements themselves.
"""

from collections.abc import Iterable, Sequence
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


def insert_many(connection: Connection, target: str, rows: Sequence[tuple[object, ...]]) -> None:
    """`target` is a table and its columns, as in `table (a, b)`."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        execute_many(connection, f"INSERT INTO {target} VALUES ({marks(len(rows[0]))})", rows)
        return
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def update_many(connection: Connection, sql: str, rows: Sequence[tuple[int, ...]]) -> None:
    """`sql` has a `{}` for each number in a row, and `{rows}` where a FROM clause can go.

    SQLite is quickest with a statement for each row, and PostgreSQL with one for all.
    """
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        execute_many(connection, sql.format(*"?" * len(rows[0]), rows=""), rows)
        return
    columns = [f"given.column{number + 1}" for number in range(len(rows[0]))]
    values = ", ".join([f"({integers(row)})" for row in rows])
    connection.exec_driver_sql(sql.format(*columns, rows=f"FROM (VALUES {values}) AS given"))


def integers(values: Iterable[int]) -> str:
    """For the text of a statement, where numbers cost far less than as parameters."""
    return ", ".join([f"{value:d}" for value in values])


def _dialect(connection: Connection, sql: str) -> str:
    return sql if connection.dialect.paramstyle == "qmark" else sql.replace("?", "%s")
