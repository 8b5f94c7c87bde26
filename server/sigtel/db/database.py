"""Opens a database, brings its schema up to date, and hands out transactions."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from sigtel.db import schema
from sigtel.errors import NewerVersionError, SigtelError, StorageError

_BUSY_SECONDS = 60
# Some statements hold a whole batch, and are large once compiled.
_CACHED_STATEMENTS = 16
_MIGRATION_LOCK = 0x73696774656C
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    # In a large fleet nearly every record changes another page of the index. At the default of
    # 1,000 pages each batch would end in a checkpoint, which writes and syncs all of them again.
    "wal_autocheckpoint = 16384",
)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Database:
    """Safe to share between threads. Every failure of the database becomes a `StorageError`."""

    def __init__(self, location: str | Path, *, create: bool = False, cache_mib: int = 16) -> None:
        """`location` is a SQLite path or a PostgreSQL URL.

        On SQLite, each thread that is using the database has a page cache of `cache_mib`.
        """
        location = str(location)
        self.is_sqlite = "://" not in location
        self.engine = (
            _sqlite(Path(location), create, cache_mib) if self.is_sqlite else _postgresql(location)
        )
        url = self.engine.url
        # A URL may hold a password, and this name appears in errors.
        self.name = location if self.is_sqlite else f"{url.database} on {url.host or 'localhost'}"
        try:
            self._migrate(create)
        except SigtelError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the data."""
        with self._connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, which is on disk once the block has ended without an error."""
        with self._connect() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def fetch(self, sql: str, parameters: Sequence[object]) -> Sequence[Any]:
        """One query with `?` placeholders, at a fraction of the cost of `read`."""
        with self._errors(), closing(self.engine.raw_connection()) as connection:
            try:
                cursor = connection.cursor()
                cursor.execute(sql if self.is_sqlite else sql.replace("?", "%s"), parameters)
                return cursor.fetchall()
            except self.engine.dialect.loaded_dbapi.Error:
                connection.invalidate()
                raise

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        with self._errors(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeoutError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StorageError(f"database {self.name}: {cause}") from error

    def _migrate(self, create: bool) -> None:
        with self.read() as connection:
            version = 0
            if inspect(connection).has_table(schema.VERSION_TABLE):
                version = int(connection.scalar(text(f"SELECT * FROM {schema.VERSION_TABLE}")) or 0)
        if version > schema.VERSION:
            raise NewerVersionError(f"database {self.name}", version, schema.VERSION)
        if version == 0 and not create:
            raise SigtelError(f"{self.name} is not a sigtel database; `sigtel enroll` makes one")
        if version < schema.VERSION:
            from sigtel.db.migrations import upgrade

            with self.write() as connection:
                if not self.is_sqlite:
                    connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
                upgrade(connection)


def _sqlite(path: Path, create: bool, cache_mib: int) -> Engine:
    if not path.exists():
        if not create:
            raise SigtelError(f"there is no database {path}; `sigtel enroll` makes one")
        # It will hold acknowledgement keys.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    engine = create_engine(
        URL.create("sqlite", database=str(path.absolute())),
        connect_args={
            "timeout": _BUSY_SECONDS,
            "isolation_level": None,
            "cached_statements": _CACHED_STATEMENTS,
        },
        # The connection used last has the warmest cache.
        pool_use_lifo=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in (*_PRAGMAS, f"cache_size = -{cache_mib * 1024}"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(location: str) -> Engine:
    try:
        url = make_url(location)
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise ValueError
    except (ArgumentError, ValueError):
        raise SigtelError("a database is a SQLite path or a postgresql:// URL") from None
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"), pool_use_lifo=True, pool_pre_ping=True
        )
    except ImportError:
        raise SigtelError("PostgreSQL needs `pip install 'sigtel[cluster]'`") from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # An acknowledgement promises that the commit is on disk, whatever the server's default.
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )
        connection.commit()

    return engine
