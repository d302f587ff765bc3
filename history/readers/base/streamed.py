"""Joining the pieces in which some agents record a message as it streams."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from memdeck.history.sources.transcript import USER, Kind

from .builder import Log
from .files import records


class StreamedText:
    """Joins the streamed pieces of a message.

    Call `flush` before adding anything else to the log.
    """

    def __init__(self, log: Log) -> None:
        self._log = log
        self._texts: list[str] = []
        self._kind: Kind = USER
        self._key: object = None
        self._time = 0.0

    def add(self, kind: Kind, text: str, key: object = None) -> None:
        """Add a piece. Pieces belong to one message while their kind and key stay the same."""
        if not self._texts or (kind, key) != (self._kind, self._key):
            self.flush()
            self._kind, self._key, self._time = kind, key, self._log.time
        self._texts.append(text)

    def flush(self) -> None:
        """Add the pieces so far to the log, as one message."""
        log, text = self._log, "".join(self._texts)
        now, log.time = log.time, self._time
        if self._kind == USER:
            log.user(text)
        else:
            log.say(self._kind, text)
        log.time = now
        self.drop()

    def drop(self) -> None:
        """Discard the pieces so far."""
        self._texts.clear()


def read_streamed(log: Log, path: Path, read: Callable[[StreamedText, Log, Any], None]) -> None:
    """Give each record of a file to `read`, and add the pieces that are left at its end."""
    pieces = StreamedText(log)
    log.each(records(log, path), partial(read, pieces))
    pieces.flush()
