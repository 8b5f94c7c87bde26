"""Verifies the frames on a live serial line, and answers them."""

from collections.abc import Callable, Sequence

from sigtel.pipeline import Report
from sigtel.sequence import Received
from sigtel.serial_line import REPLY, Line, LineDecoder, encode_message, frames_in


class Gateway:
    def __init__(self, line: Line, ingest: Callable[[Sequence[Received]], Report]) -> None:
        self._line = line
        self._ingest = ingest
        self._decoder = LineDecoder()

    def poll(self) -> Report:
        """Deals with what one read of the line brings."""
        received = list(frames_in(self._decoder.feed(self._line.read())))
        report = self._ingest(received) if received else Report()
        for result in report.results:
            if result.reply:
                self._line.write(encode_message(REPLY, result.reply))
        return report
