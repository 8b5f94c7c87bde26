"""Storage, on SQLite or PostgreSQL."""

from sigtel.db.database import Database, now_ms

__all__ = ["Database", "now_ms"]
