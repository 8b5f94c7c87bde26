"""Logs as one JSON object a line. Other people's text is only ever the value of a field."""

import json
import logging
from datetime import UTC, datetime

_logger = logging.getLogger("sigtel.service")


def info(event: str, **fields: object) -> None:
    _logger.info(event, extra={"fields": fields})


def warning(event: str, **fields: object) -> None:
    _logger.warning(event, extra={"fields": fields})


def failure(event: str, error: BaseException) -> None:
    """For an error that nothing expected, so with its traceback."""
    _logger.error(event, exc_info=error)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def log_to_stderr() -> None:
    """Takes over every logger of the process. Libraries are heard from warnings up."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.getLogger("sigtel").handlers.clear()
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)
