"""Reading what is new in one transcript into the history."""

import os
from collections.abc import Iterator

import apsw
import msgspec

from ..store import unrecorded
from ..store.files import home
from ..store.log import log_failure
from ..store.settings import Settings
from ..text.redact import clean
from . import cleaning, keeping, places, tombstones
from .database import Database
from .keeping import Heading
from .messages import Message
from .places import Place
from .readers import read_file
from .sources import Source
from .transcript import BROKEN, LOCKED, Batch, Cursor, Event, Session


class Reader:
    """Each batch is committed with its cursor, so a reading that is killed loses nothing."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._places: dict[str, Place] = {}

    def read(self, source: Source) -> Iterator[int]:
        """Yields how many bytes of the file are done, where its reader knows."""
        db = self._db
        settings = Settings(home())
        number, turn, saved = db.rows(
            """INSERT INTO sources (agent, path, rank) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET turn = turn + 1, unread = iif(cursor IS NULL, 0, unread)
            RETURNING id, turn, cursor""",
            (source.agent, os.fsencode(source.path), source.rank),
        )[0]
        reading = (number, turn)
        problem: str | None = None
        is_copy = False
        try:
            cursor = msgspec.msgpack.decode(saved, type=Cursor) if saved else None
            for count, batch in enumerate(read_file(source.agent, source.path, cursor)):
                heading = self._heading(batch.session)
                left_out = heading.place.is_excluded(settings) or _is_unrecorded(batch.session)
                new = [] if left_out else self._cleaned(batch.events)
                with db.writing():
                    if not db.value("SELECT 1 FROM sources WHERE id = ? AND turn = ?", reading):
                        return  # this worker outlived its parent, and another has taken over
                    if not left_out:
                        is_copy |= not self._keep(number, source, heading, batch, new)
                    db.rows(
                        """UPDATE sources SET cursor = ?, unread = iif(?, 0, unread) + ?,
                        left_out = left_out OR ? WHERE id = ?""",
                        (
                            None if is_copy else msgspec.msgpack.encode(batch.cursor),
                            batch.replace and not count,
                            batch.unread,
                            left_out or batch.moved,  # read again when the exclusions change
                            number,
                        ),
                    )
                problem = batch.problem or problem
                yield batch.cursor.size
        except (apsw.Error, OSError):
            raise
        except Exception as error:  # a transcript that no reader foresaw costs only itself
            log_failure(error)
            problem = BROKEN
        db.rows(
            "UPDATE sources SET stamp = ?, problem = ? WHERE id = ? AND turn = ?",
            (None if problem == LOCKED else source.stamp, problem, *reading),
        )

    def _cleaned(self, events: list[Event]) -> list[Message]:
        """An erased text is sought before an output is cut, since the cut may go through it."""
        if erased := tombstones.ErasedTexts(self._db):
            events = [e for e in events if not (e.call and erased.found_in(e.call.output))]
        return list(filter(None, map(cleaning.cleaned, events)))

    def _heading(self, session: Session) -> Heading:
        if session.cwd not in self._places:
            self._places[session.cwd] = places.resolve(self._db, clean(session.cwd))
        return Heading(
            session.agent,
            clean(session.id),
            clean(session.parent),
            cleaning.line(session.title, 200),
            session.start,
            places.as_of(self._places[session.cwd], session.start),
        )

    def _keep(
        self, number: int, source: Source, heading: Heading, batch: Batch, new: list[Message]
    ) -> bool:
        """False if a better file holds the same session. This one is read whole next time."""
        db = self._db
        session = keeping.find(db, heading.agent, heading.name)
        if keeping.is_forgotten(db, heading) or (session is None and not new):
            return True
        if not batch.events and (batch.problem or not heading.title):
            return True
        rival = db.rows(
            """SELECT sources.id, path, rank FROM sessions JOIN sources ON sources.id = source
            WHERE sessions.id = ? AND source != ?""",
            (session, number),
        )
        for other, path, rank in rival:
            if not batch.replace or _claim(path, rank) > _claim(source.path, source.rank):
                return False
            db.rows("UPDATE sources SET cursor = NULL, turn = turn + 1 WHERE id = ?", (other,))
        session = keeping.describe(db, heading, number)
        if batch.replace:
            keeping.empty(db, session)
        keeping.append(db, session, new)
        return True


def _is_unrecorded(session: Session) -> bool:
    if unrecorded.is_marked(session.parent):
        unrecorded.mark(session.id)  # for its own subagents
    return unrecorded.is_marked(session.id)


def _claim(path: str | bytes, rank: int) -> tuple[float, ...]:
    """Of two files with one session, the newer format wins, and then the newer file."""
    try:
        return -rank, os.path.getmtime(path)
    except OSError:
        return ()
