"""A cleaned message, and the compressed blocks in which messages are kept."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

if TYPE_CHECKING:
    from .connection import Database

SPEECH = ("user", "automated", "assistant", "summary")
CHANGES = ("edit", "write", "patch")
Kind = Literal[
    "user", "automated", "assistant", "summary", "thinking",
    "command", "read", "edit", "write", "patch", "other",
]  # fmt: skip
Searched = tuple[int, bool, bytes, bytes]
"""A message's position, whether it is speech, its content, and what it says of the session's
subject. The texts are in UTF-8."""
_SPEECH = [kind.encode() for kind in SPEECH]
_NO_CALL = {*_SPEECH, b"thinking"}
_PROMPTS = (b"user", b"automated")
_COMMITTING = (b"git commit", b"gh pr create")
_PLANNING = (b"ExitPlanMode", b"exit_plan_mode", b"update_plan")
PASSED, FAILED, REFUSED = "passed", "failed", "refused"
_BLOCK = 32_000  # bytes
_LEVEL = 1  # two thirds of the default's time, for 4% more bytes


class Message(NamedTuple):
    """One thing that was said or done in a session, after redaction."""

    position: int
    time: float
    kind: str
    """A `Kind`: who spoke, or what a tool call did."""
    text: str
    """What was said; or the command, the paths one a line, or the tool's input."""
    tool: str = ""
    """The tool that was called, that the user refused, or through which the agent asked."""
    new_text: str = ""
    output: str = ""
    outcome: str = ""
    """PASSED, FAILED, REFUSED, or nothing where it is unknown. A refused command has nothing."""
    exit_code: int | None = None
    taken_back: bool = False
    """The user went back to before its turn. It can be found and read, but is never handed on."""
    copied: bool = False
    """It came with a fork, and counts only in the session where it was first said."""

    @property
    def is_call(self) -> bool:
        return self.kind not in SPEECH and self.kind != "thinking"

    @property
    def had_no_effect(self) -> bool:
        """Whether an edit or a read failed or was refused. With no result, it counts as done."""
        return self.outcome in (FAILED, REFUSED)

    @property
    def content(self) -> str:
        """All the text of the message that is searched."""
        return "\n".join(filter(None, (self.text, self.new_text, self.output)))


_STORED = 9  # fields; the two marks follow the outcome, each as a sign
_ROW = "\0".join(["%s"] * _STORED)
_TAKEN_BACK, _COPIED = "<", "="


def pack(messages: Iterable[Message]) -> Iterator[tuple[int, bytes]]:
    """Compress messages into blocks, each with its first position.

    NUL separates the fields, as cleaned text has none.
    """
    rows: list[bytes] = []
    size = first = 0
    for message in messages:
        if not rows:
            first = message.position
        if message.taken_back or message.copied:
            marks = _TAKEN_BACK * message.taken_back + _COPIED * message.copied
            message = message._replace(outcome=message.outcome + marks)
        rows.append((_ROW % message[:_STORED]).encode())
        size += len(rows[-1])
        if size >= _BLOCK:
            yield first, _compressed(rows)
            rows, size = [], 0
    if rows:
        yield first, _compressed(rows)


def unpack(block: bytes) -> list[Message]:
    return list(map(_message, _rows(block)))


def searched(block: bytes) -> list[Searched]:
    """What the search index needs of each message that is no copy. Much quicker than `unpack`."""
    rows = [row for row in _rows(block) if not row[-2].endswith(_COPIED.encode())]
    found = []
    for at, (position, _, kind, text, tool, new_text, output, marks, _) in enumerate(rows, 1):
        next_kind = rows[at][2] if at < len(rows) else b"user"
        subject = _subject(kind, text, tool, new_text, next_kind)
        if subject and _TAKEN_BACK.encode() in marks:
            subject = b""
        content = b"%b\n%b\n%b" % (text, new_text, output)
        found.append((int(position), kind in _SPEECH, content, subject))
    return found


def _subject(kind: bytes, text: bytes, tool: bytes, new_text: bytes, next_kind: bytes) -> bytes:
    """The text of a request, a summary, a turn's last reply, a plan or a commit; else nothing."""
    if kind in (b"user", b"summary") or (kind == b"assistant" and next_kind in _PROMPTS):
        return text
    if kind == b"command":
        return next((text.partition(mark)[2] for mark in _COMMITTING if mark in text), b"")
    if kind == b"write" and (b"/plans/" in text or b"\\plans\\" in text):
        return new_text
    return text if tool in _PLANNING else b""


def of_session(db: Database, session: int) -> Iterator[Message]:
    """A session's messages, in order."""
    blocks = db.rows("SELECT data FROM blocks WHERE session = ? ORDER BY position", (session,))
    return chain.from_iterable(unpack(data) for (data,) in blocks)


def calls_of(db: Database, session: int) -> Iterator[Message]:
    """A session's own tool calls, in order and without outputs. Quicker than `of_session`."""
    blocks = db.rows("SELECT data FROM blocks WHERE session = ? ORDER BY position", (session,))
    for (data,) in blocks:
        for position, time, kind, text, tool, new_text, _, outcome, _ in _rows(data):
            if kind not in _NO_CALL and not outcome.endswith(_COPIED.encode()):
                texts = kind.decode(), text.decode(), tool.decode(), new_text.decode()
                yield Message(int(position), float(time), *texts)


def of_block(db: Database, block: int) -> list[Message]:
    """A block's messages, or none if the block was dropped after it was indexed."""
    data = db.value("SELECT data FROM blocks WHERE id = ?", (block,))
    return unpack(data) if data else []


def last_position(db: Database, session: int) -> int:
    """The position of a session's last message, or -1 if it has none."""
    last = "SELECT id FROM blocks WHERE session = ? ORDER BY position DESC LIMIT 1"
    held = of_block(db, db.value(last, (session,)))
    return held[-1].position if held else -1


def at(db: Database, block: int, position: int) -> Message | None:
    """The message at a position, or None if its block was dropped after it was indexed."""
    data = db.value("SELECT data FROM blocks WHERE id = ?", (block,))
    rows = _rows(data) if data else ()
    return next((_message(row) for row in rows if int(row[0]) == position), None)


def _compressed(rows: list[bytes]) -> bytes:
    return zstd.compress(b"\0".join(rows), _LEVEL)


def _rows(block: bytes) -> Iterator[tuple[bytes, ...]]:
    fields = iter(zstd.decompress(block).split(b"\0"))
    return zip(*[fields] * _STORED, strict=True)


def _message(row: tuple[bytes, ...]) -> Message:
    position, time, *texts, marked, code = map(bytes.decode, row)
    ending = marked.rstrip(_TAKEN_BACK + _COPIED), None if code == "None" else int(code)
    marks = _TAKEN_BACK in marked, _COPIED in marked
    return Message._make((int(position), float(time), *texts, *ending, *marks))
