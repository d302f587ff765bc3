"""The ways in which a transcript file changes, and how each is read again without repeats."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from memdeck.history.sources.transcript import Batch, Cursor, Event

from . import values
from .builder import FOLDER_PIN, Log
from .exit_codes import ExitRule
from .files import COMPRESSED, opened, records, records_with_lengths, session_name
from .turns import RewoundError

MOST_EVENTS = 500
MOST_BYTES = 4 << 20
_CHECKED = 4096
_DIGEST = 8


class Lines(Struct, frozen=True):
    """A file of one session that grows by a record a line. Only new lines are read."""

    read: Callable[[Log, Any], None]
    begin: Callable[[Log, Path], None] | None = None
    """Describes the session from the file's path and the files beside it."""
    exit_rule: ExitRule | None = None
    decode: Callable[[bytes], Any] = values.decode
    earlier_parts: Callable[[str], list[str]] = lambda path: []
    """The files that hold what came before this one in its session."""

    def batches(self, agent: str, path: Path, cursor: Cursor) -> Iterator[Batch]:
        try:
            yield from self._pass(agent, path, cursor, at_once=False)
        except RewoundError:
            yield from self._pass(agent, path, Cursor(), at_once=True)

    def _pass(self, agent: str, path: Path, cursor: Cursor, *, at_once: bool) -> Iterator[Batch]:
        """Read on from the cursor. With `at_once`, nothing is handed over before the file's end."""
        log = Log(agent, session_name(path), self.exit_rule)
        log.path = path
        if self.begin:
            self.begin(log, path)
        # A file beside this one can rename the session, which is then read from the start.
        stat, name = path.stat(), digest(log.session.id) if self.begin else b""
        intact = cursor.size <= stat.st_size and _check(path, cursor.size, name) == cursor.check
        offset = cursor.offset if intact else 0
        # Until a later part names a folder of its own, only the earlier ones say where it is.
        parts = [] if offset and FOLDER_PIN in cursor.lines else self.earlier_parts(str(path))
        offset = flushed = 0 if parts else offset
        for earlier in parts:
            log.each(records(log, Path(earlier), self.decode), self.read)
            log.settle()  # a call that is left open in an earlier file cannot be pinned in this one
            log.pins.pop(FOLDER_PIN, None)  # nor can its folder
            at_once = True

        def reached() -> Cursor:
            size = stat.st_size if path.suffix in COMPRESSED else offset
            check, seen = _check(path, size, name), digest(log.session)
            last_record = log.turns.last_record
            return Cursor(offset, size, check, log.position, dict(log.pins), seen, last_record)

        def batch() -> Batch:
            events, log.events = log.events, []
            return _batch(log, events, reached(), stat.st_mtime)

        with opened(path) as file:
            if offset:
                for pinned in sorted({at for pins in cursor.lines.values() for at in pins}):
                    log.line = pinned
                    file.seek(pinned)
                    log.each([file.readline()], lambda log, line: self.read(log, self.decode(line)))
                log.resume(cursor)
                file.seek(offset)
            for length, record in records_with_lengths(log, file, self.decode):
                log.line = offset
                offset += length
                try:
                    if record is not None:
                        self.read(log, record)
                except values.MALFORMED:
                    log.unread += 1
                is_full = len(log.events) >= MOST_EVENTS or offset - flushed > MOST_BYTES
                if is_full and log.events and not at_once:
                    yield (full := batch())
                    cursor, flushed = full.cursor, offset
        if at_once:
            yield from _whole(log, Cursor(), reached(), stat.st_mtime)
        elif (last := batch()).problem or last.cursor != cursor:
            yield last


class Document(Struct, frozen=True):
    """A file of one session that is rewritten, or whose later records revise earlier ones."""

    read: Callable[[Log, Path], None]
    exit_rule: ExitRule | None = None

    def batches(self, agent: str, path: Path, cursor: Cursor) -> Iterator[Batch]:
        log = Log(agent, session_name(path), self.exit_rule)
        log.path = path
        self.read(log, path)
        log.settle()
        done = Cursor(seen=digest((log.session, log.events, log.unread)))
        if done != cursor:
            yield from _whole(log, Cursor(), done, path.stat().st_mtime)
        elif log.problem:
            log.unread = 0
            yield _batch(log, [], cursor, path.stat().st_mtime)


class Collection(Struct, frozen=True):
    """A file of many sessions. Those whose data has changed are read."""

    split: Callable[[Path], Iterable[tuple[str, Any]]]
    """Gives each session's id and data."""
    read: Callable[[Log, Any], None]
    exit_rule: ExitRule | None = None

    def batches(self, agent: str, path: Path, cursor: Cursor) -> Iterator[Batch]:
        known = {cursor.seen[at : at + _DIGEST] for at in range(0, len(cursor.seen), _DIGEST)}
        sessions = {digest(entry): entry for entry in self.split(path)}
        before = Cursor(seen=b"".join(key for key in sessions if key in known))
        for key, (session_id, data) in sessions.items():
            if key not in known:
                log = Log(agent, session_id, self.exit_rule)
                log.each([data], self.read)
                log.settle()
                done = Cursor(seen=before.seen + key)
                yield from _whole(log, before, done, path.stat().st_mtime)
                before = done


def digest(value: object) -> bytes:
    """A short hash of any value that msgpack can encode."""
    return blake2b(msgpack.encode(value), digest_size=_DIGEST).digest()


def _check(path: Path, size: int, name: bytes) -> int:
    """A checksum of the first and last bytes before `size`, which shows if a file was rewritten."""
    length = min(size, _CHECKED)
    with path.open("rb") as file:
        head = file.read(length)
        file.seek(size - length)
        return zlib.crc32(name + head + file.read(length))


def _whole(log: Log, before: Cursor, done: Cursor, modified: float) -> Iterator[Batch]:
    """A session's batches. Only the last one's cursor says that it has been read."""
    for at in range(0, len(log.events) or 1, MOST_EVENTS):
        cursor = done if at + MOST_EVENTS >= len(log.events) else before
        yield _batch(log, log.events[at : at + MOST_EVENTS], cursor, modified)


def _batch(log: Log, events: list[Event], cursor: Cursor, modified: float) -> Batch:
    # A file's time is cut to the second, since messages that share an exact time count as copies.
    session = replace(log.session, start=log.session.start or modified // 1)
    for event in events:
        event.time = event.time or session.start
    is_first = bool(events) and not events[0].position
    unread, log.unread = log.unread, 0
    return Batch(session, events, cursor, is_first, unread, log.problem, log.moved)
