"""Moving history between machines, as JSON Lines: a header, then each session and its messages."""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Annotated, BinaryIO, Literal

import msgspec

from memdeck.history.db.connection import Database, locked, reading
from memdeck.history.db.messages import Message
from memdeck.history.readers.base.files import LONGEST_LINE
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from memdeck.store.paths import home, remove_file
from memdeck.store.project import registry
from memdeck.store.project.settings import Settings
from memdeck.store.record import Record
from memdeck.text.redact.redaction import clean
from memdeck.text.shell.errors import relative_path

from .clones import Clones
from .db import messages, places, sessions
from .ingest import cleaning, copies, save
from .search import index

_BATCH = 500
_Time = Annotated[float, msgspec.Meta(ge=0, le=1e11)]
_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=2000)]


class _Header(msgspec.Struct, tag="history"):
    version: Literal[1]
    home: str
    """The user's home folder, for which the importing user's is put."""


class _Session(msgspec.Struct, tag="session", omit_defaults=True):
    agent: _Name
    session: _Name
    messages: Annotated[int, msgspec.Meta(ge=0)]
    """How many follow, by which a file that was cut short is known."""
    started: _Time
    ended: _Time
    cwd: str = ""
    title: str = ""
    parent: str = ""
    top: str = ""
    """The top of the work tree in which it ran."""
    remotes: list[str] = []
    """The normal forms of that repository's remotes."""
    is_fork: bool = False


class _Message(msgspec.Struct, tag="message", omit_defaults=True):
    time: _Time
    kind: messages.Kind
    text: str
    tool: str = ""
    new_text: str = ""
    output: str = ""
    outcome: Literal["", "passed", "failed", "refused"] = ""
    exit_code: Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**32)] | None = None
    taken_back: bool = False


_Record = _Header | _Session | _Message


class TransferCounts(Record):
    """How much an export or an import moved."""

    sessions: int = 0
    messages: int = 0
    skipped: int = 0
    """Sessions that were here already, were forgotten, or lie in an excluded folder."""
    missing: Sequence[str] = ()
    """The folders in which sessions of an import ran, and that are not on this machine."""

    def as_json(self) -> dict[str, int]:
        return {"sessions": self.sessions, "messages": self.messages, "skipped": self.skipped}


def export(store: Store | None, path: str) -> TransferCounts:
    """Write the project's sessions or, without a store, all. `-` is stdout.

    Only an earlier export is replaced, and only by a whole one.
    """
    if path == "-":
        return _write(store, sys.stdout.buffer)
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe
        with open(path, "wb") as pipe:
            return _write(store, pipe)
    if os.path.exists(path) and os.path.getsize(path) and not _is_export(path):
        raise MemdeckError(f"{path} is there and is not a history export.", "Name another file.")
    path = os.path.realpath(path)
    partial = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            moved = _write(store, file)
        os.replace(partial, path)
    except OSError as error:
        error.filename = path
        raise
    finally:
        remove_file(partial)
    return moved


def _is_export(path: str) -> bool:
    with closing(_records(path)) as records, suppress(MemdeckError):
        return isinstance(next(records, None), _Header)
    return False


def _write(store: Store | None, file: BinaryIO) -> TransferCounts:
    moved = TransferCounts()
    encode = msgspec.json.Encoder().encode_lines
    file.write(encode([_Header(1, clean(os.path.expanduser("~")))]))
    with reading() as db:
        clones = Clones()
        parents = dict(db.rows("SELECT id, parent FROM sessions"))
        for number, session in sessions.visible(db, store).items():
            if session.messages:
                head = _Session(
                    *(session.agent, session.id, session.messages, session.started, session.ended),
                    *(session.place.cwd, session.given_title, parents[number]),
                    *clones.describe(session.place),
                    is_fork=bool(session.copied),
                )
                file.write(encode([head]))
                for message in messages.of_session(db, number):
                    file.write(encode([msgspec.convert(message._asdict(), _Message)]))
                moved.sessions += 1
                moved.messages += session.messages
    return moved


def import_(path: str, given: Sequence[tuple[str, str]] = (), here: str = "") -> TransferCounts:
    """Add the sessions of an export that are new, go further, or now have a better place.

    A session goes where the `given` pairs of an old and a new folder say. Otherwise it goes to a
    clone of its repository: the one that holds the folder `here`, or any that memdeck knows.

    Each session is committed whole, so after a refusal the import can be run again.
    """
    settings = Settings(home())
    moved = TransferCounts()
    with closing(_records(path)) as records:
        header = next(records, None)
        if not isinstance(header, _Header):
            raise _refusal(path, "it does not start with the header of a history export")
        with locked() as db:
            roots = [registration.root for registration in registry.registrations()]
            clones = Clones([here, *roots, *(place.root for place in places.load(db).values())])
            missing = set()
            for head in records:
                if not isinstance(head, _Session):
                    raise _refusal(path, "a session has more messages than it says")
                moves = [*given, *_by_remote(head, clones), (header.home, os.path.expanduser("~"))]
                with db.writing():
                    number = _admit(db, head, moves, settings, is_told=_is_moved(head.cwd, given))
                    for batch in _messages(path, head, records, moves):
                        if number is not None:
                            save.append(db, number, batch)
                if number is None:
                    moved.skipped += 1
                else:
                    moved.sessions += 1
                    moved.messages += head.messages
                    top = clean(moved_path(head.top or head.cwd, moves))
                    if top and not os.path.isdir(top):
                        missing.add(head.top or head.cwd)
            moved.missing = sorted(map(clean, missing))
            copies.settle(db)
            index.catch_up(db)
    return moved


def _records(path: str) -> Generator[_Record]:
    decode = msgspec.json.Decoder(_Record).decode
    number = 0
    try:
        is_named = path != "-"
        with open(path if is_named else 0, encoding="utf-8-sig", closefd=is_named) as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise _refusal(path, f"line {number} is longer than {LONGEST_LINE >> 20} MB")
                if not line.isspace():
                    yield decode(line)
    except UnicodeDecodeError:
        raise _refusal(path, "it is not UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise _refusal(path, f"line {number}: {error}") from None


def _by_remote(head: _Session, clones: Clones) -> list[tuple[str, str]]:
    """The move from a session's work tree to the clone here, if there is one."""
    clone = clones.find(head.top, head.remotes) if head.top and "\0" not in head.top else ""
    return [(head.top, clone)] if clone else []


def _is_moved(path: str, moves: Sequence[tuple[str, str]]) -> bool:
    return any(relative_path(path, old) is not None for old, _ in moves)


def _admit(
    db: Database,
    head: _Session,
    moves: Sequence[tuple[str, str]],
    settings: Settings,
    *,
    is_told: bool,
) -> int | None:
    """Create or empty a session for the messages that follow. None if it is to be skipped.

    One that was imported before is moved if the user has said where to (`is_told`), or if its
    folder is missing and the new one is not.
    """
    agent, name, parent = map(clean, (head.agent, head.session, head.parent))
    title = cleaning.line(head.title, cleaning.LONGEST_TITLE)
    place = places.resolve(db, clean(moved_path(head.cwd, moves)))
    heading = save.SessionHeader(agent, name, parent, title, head.started, place, head.is_fork)
    is_known = False
    for held, ended, source, number in db.rows(
        "SELECT messages, ended, source, place FROM sessions WHERE agent = ? AND name = ?",
        (agent, name),
    ):
        old = places.get(db, number)
        is_better = is_told or (_is_present(place) and not _is_present(old))
        if not is_better and _is_present(old):  # it stays where an earlier import has put it
            heading = heading._replace(place=old)
        is_to_move = is_better and source is None and old.cwd != place.cwd
        is_further = held > head.messages or ended > head.ended
        is_known = bool(held) and (is_further or (held == head.messages and not is_to_move))
    if is_known or place.is_excluded(settings) or save.is_forgotten(db, heading):
        return None
    db.rows(  # a transcript of it here can no longer be read on from where it was left
        """UPDATE sources SET cursor = NULL
        WHERE id = (SELECT source FROM sessions WHERE agent = ? AND name = ?)""",
        (heading.agent, heading.name),
    )
    number = save.describe(db, heading, None)
    save.empty(db, number)
    return number


def _is_present(place: places.SessionFolder) -> bool:
    return os.path.isdir(place.root)


def _messages(
    path: str, head: _Session, records: Iterator[_Record], moves: Sequence[tuple[str, str]]
) -> Iterator[list[Message]]:
    batch = []
    for position in range(head.messages):
        record = next(records, None)
        if not isinstance(record, _Message):
            raise _refusal(path, f"the session {clean(head.session)} is cut short")
        text = record.text
        if record.kind in (*messages.CHANGES, "read"):
            text = "\n".join(moved_path(name, moves) for name in text.split("\n"))
        texts = text, record.tool, record.new_text, record.output
        ending = record.outcome, record.exit_code, record.taken_back, False
        message = Message._make((position, record.time, record.kind, *texts, *ending))
        batch.append(cleaning.cleaned_again(message))
        if len(batch) == _BATCH:
            yield batch
            batch = []
    yield batch


def moved_path(path: str, moves: Sequence[tuple[str, str]]) -> str:
    """A path with the first matching old folder replaced by its new one."""
    for old, new in moves:
        if (rest := relative_path(path, old)) is not None:
            return os.path.normpath(os.path.join(new, rest))
    return path


def _refusal(path: str, reason: str) -> MemdeckError:
    return MemdeckError(
        f"{path} cannot be imported: {reason}.",
        "Give the file as `memdeck history export` wrote it. Any sessions before the fault are in.",
    )
