"""Posts each alarm to the operator's URL, at least once."""

import asyncio
import hmac
import json
from pathlib import Path

import httpx
from sqlalchemy import update

from sigtel.db import Database, now_ms
from sigtel.db.overview import AlarmRow, select_alarms
from sigtel.db.schema import alarms
from sigtel.errors import SigtelError, StorageError
from sigtel.service import logs
from sigtel.service.monitor import Monitor
from sigtel.service.views import alarm_json

VERSION = 1
POLL_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 300

_TIMEOUT_SECONDS = 10


class Webhook:
    """The URL is never logged, since it often holds a secret."""

    def __init__(
        self, url: str, secret_file: Path | None, database: Database, monitor: Monitor
    ) -> None:
        try:
            self._url = httpx.URL(url)
            if self._url.scheme not in ("http", "https") or not self._url.host:
                raise ValueError
        except (httpx.InvalidURL, ValueError):
            raise SigtelError("--webhook takes an http:// or https:// URL") from None
        self._secret = secret_file.read_bytes().strip() if secret_file else None
        if self._secret == b"":
            raise SigtelError(f"{secret_file} is empty")
        self._database = database
        self._monitor = monitor

    async def run(self) -> None:
        """Alarms take turns, so that one which the receiver refuses holds up no other for good."""
        last, wait = 0, POLL_SECONDS
        async with httpx.AsyncClient(timeout=None) as client:
            while True:
                try:
                    if not (alarm := await asyncio.to_thread(self._next, last)):
                        await asyncio.sleep(POLL_SECONDS)
                        continue
                    last = alarm.id
                    if await self._post(client, alarm):
                        await asyncio.to_thread(self._mark, alarm)
                        wait = POLL_SECONDS
                        continue
                except StorageError as error:
                    logs.warning("alarms cannot be delivered", cause=error)
                await asyncio.sleep(wait)
                wait = min(2 * wait, LONGEST_WAIT_SECONDS)

    def _next(self, last: int) -> AlarmRow | None:
        waiting = select_alarms().where(alarms.c.delivered_at.is_(None)).order_by(alarms.c.id)
        with self._database.read() as connection:
            for query in (waiting.where(alarms.c.id > last), waiting):
                if row := connection.execute(query.limit(1)).first():
                    return AlarmRow(*row)
        return None

    def _mark(self, alarm: AlarmRow) -> None:
        statement = update(alarms).where(alarms.c.id == alarm.id).values(delivered_at=now_ms())
        with self._database.write() as connection:
            connection.execute(statement)

    async def _post(self, client: httpx.AsyncClient, alarm: AlarmRow) -> bool:
        body = json.dumps({"version": VERSION, **alarm_json(alarm)}).encode()
        headers = {"Content-Type": "application/json"}
        if self._secret:
            mac = hmac.digest(self._secret, body, "sha256")
            headers["Sigtel-Signature"] = f"sha256={mac.hex()}"
        try:
            async with (
                asyncio.timeout(_TIMEOUT_SECONDS),
                client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                cause = None if response.is_success else f"status {response.status_code}"
        except (httpx.HTTPError, TimeoutError) as error:
            cause = f"{type(error).__name__}: {error}"
        self._monitor.deliveries.labels("failed" if cause else "delivered").inc()
        if cause:
            logs.warning("the webhook failed", alarm=alarm.id, cause=cause)
        return cause is None
