"""What an operator can change."""

import re
import secrets

from sqlalchemy import Connection, delete, select, update

from sigtel.db import bulk
from sigtel.db.alarms import AlarmKind, clear_alarms
from sigtel.db.database import Database, now_ms
from sigtel.db.queries import KeySummary, key_summaries, named, select_summaries
from sigtel.db.schema import KeyStatus, alarms, challenges, key_states, keys, pending
from sigtel.errors import SigtelError


def revoke(database: Database, device_or_key_id: str) -> list[KeySummary]:
    """Revokes every key of a device, or one key by its id in hexadecimal. Its records stay."""
    with database.write() as connection:
        revoked = _find(connection, device_or_key_id)
        for key in revoked:
            _update(connection, key, status=KeyStatus.REVOKED)
            connection.execute(delete(pending).where(pending.c.key == key.id))
            clear_alarms(connection, alarms.c.key == key.id)
    return revoked


def issue_challenge(database: Database, device: str) -> bytes:
    """Acknowledgements carry the challenge until a record of the device has signed it."""
    challenge = secrets.token_bytes(8)
    with database.write() as connection:
        active = [
            key for key in key_summaries(connection, device) if key.status == KeyStatus.ACTIVE
        ]
        reachable = [key for key in _by_row(active) if _has_ack_key(connection, key)]
        if not reachable:
            raise SigtelError(f"{device} has no active key that was enrolled with --ack")
        for key in reachable:
            _update(connection, key, challenge=challenge)
            row = {"key": key.id, "challenge": challenge, "issued_at": now_ms()}
            connection.execute(challenges.insert().values(row))
    return challenge


def declare_restore(database: Database) -> int:
    """Renews the nonce of each chained key, sets `Chain.restored`, and counts the keys."""
    chained = select(key_states.c.key).where(key_states.c.epoch.is_not(None))
    with database.write() as connection:
        rows = connection.scalars(chained.order_by(key_states.c.key).with_for_update()).all()
        bulk.execute_many(
            connection,
            "UPDATE key_states SET epoch = ?, restored = ? WHERE key = ?",
            [(secrets.token_bytes(16), True, row) for row in rows],
        )
        connection.execute(delete(pending).where(pending.c.key.in_(chained)))
    return len(rows)


def register_release(database: Database, version: str, image_hash: bytes) -> None:
    """Also clears the alarms that the image has raised."""
    if not version or not version.isprintable():
        raise SigtelError("a firmware version is printable text")
    with database.write() as connection:
        bulk.execute_many(
            connection,
            "INSERT INTO releases (image_hash, version, registered_at) VALUES (?, ?, ?) "
            "ON CONFLICT (image_hash) DO UPDATE SET version = excluded.version",
            [(image_hash, version, now_ms())],
        )
        is_firmware = alarms.c.kind == AlarmKind.FIRMWARE
        clear_alarms(connection, is_firmware, alarms.c.subject == image_hash.hex())


def _find(connection: Connection, device_or_key_id: str) -> list[KeySummary]:
    conditions = [named(device_or_key_id)]
    if re.fullmatch("[0-9a-fA-F]{16}", device_or_key_id):
        conditions.append(keys.c.key_id == bytes.fromhex(device_or_key_id))
    for condition in conditions:
        if rows := connection.execute(select_summaries().where(condition)).all():
            return _by_row([KeySummary(*row) for row in rows])
    raise SigtelError(f"no device or key {device_or_key_id!r} is enrolled")


def _by_row(summaries: list[KeySummary]) -> list[KeySummary]:
    """The order in which the pipeline locks keys."""
    return sorted(summaries, key=lambda key: key.id)


def _has_ack_key(connection: Connection, key: KeySummary) -> bool:
    return bool(connection.scalar(select(key_states.c.ack_key).where(key_states.c.key == key.id)))


def _update(connection: Connection, key: KeySummary, **values: object) -> None:
    connection.execute(update(key_states).where(key_states.c.key == key.id).values(values))
