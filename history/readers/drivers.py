"""The ways in which a store changes, and how each is read again without repeating itself."""

import os
import zlib
from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Any, BinaryIO

import msgspec

from ..transcript import EMPTY, TORN, Batch, Cursor, Problem
from . import values
from .log import Log
from .tools import Exit

MOST_EVENTS = 500
MOST_BYTES = 4 << 20
LONGEST_LINE = 32 << 20
_CHECKED = 4096


def session_name(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def digest(value: object) -> bytes:
    return blake2b(msgspec.msgpack.encode(value), digest_size=8).digest()


class Lines(msgspec.Struct, frozen=True):
    """A file of one session that grows by a record a line."""

    read: Callable[[Log, Any], None]
    begin: Callable[[Log, str], None] | None = None
    """Describes the session from the file's path and the files beside it."""
    exit_rule: Exit | None = None
    decode: Callable[[bytes], Any] = values.decode

    def batches(self, agent: str, path: str, cursor: Cursor) -> Iterator[Batch]:
        with open(path, "rb", buffering=1 << 18) as file:
            stat = os.fstat(file.fileno())
            log = Log(agent, session_name(path), self.exit_rule)
            if not stat.st_size:
                yield Batch(log.session, [], cursor, problem=EMPTY)
                return
            if stat.st_size < cursor.size or _check(file, cursor.size) != cursor.check:
                cursor = Cursor()
            if self.begin:
                self.begin(log, path)
            for log.line in sorted({line for lines in cursor.lines.values() for line in lines}):
                file.seek(log.line)
                self._take(log, file.readline())
            if cursor.offset:
                log.resume(cursor.position, cursor.lines)
            file.seek(cursor.offset)
            offset = flushed = cursor.offset
            problem: Problem | None = None
            while line := file.readline(LONGEST_LINE):
                log.line = offset
                if not self._take(log, line):
                    if not line.endswith(b"\n") and not _skip_line(file):
                        problem = TORN
                        break
                    log.unread += 1
                    offset = file.tell()
                else:
                    offset += len(line)
                if log.events and (len(log.events) >= MOST_EVENTS or offset - flushed > MOST_BYTES):
                    yield _batch(log, file, offset, stat.st_mtime)
                    flushed = offset
            last = _batch(log, file, offset, stat.st_mtime)
            last.problem = problem
            if problem or last.cursor != cursor:
                yield last

    def _take(self, log: Log, line: bytes) -> bool:
        try:
            self.read(log, self.decode(line))
        except values.MALFORMED:
            return line.isspace()
        return True


def _skip_line(file: BinaryIO) -> bool:
    while piece := file.readline(1 << 20):
        if piece.endswith(b"\n"):
            return True
    return False


def _check(file: BinaryIO, size: int) -> int:
    place, length = file.tell(), min(size, _CHECKED)
    file.seek(0)
    head = file.read(length)
    file.seek(size - length)
    tail = file.read(length)
    file.seek(place)
    return zlib.crc32(head + tail)


def _batch(log: Log, file: BinaryIO, offset: int, modified: float) -> Batch:
    events, unread = log.take()
    session = msgspec.structs.replace(log.session, start=log.session.start or modified)
    for event in events:
        event.time = event.time or session.start
    seen = digest(log.session)
    cursor = Cursor(offset, offset, _check(file, offset), log.position, dict(log.pins), seen)
    return Batch(session, events, cursor, bool(events) and not events[0].position, unread)
