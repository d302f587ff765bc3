"""Erasing for good: from the database, its free pages and its log, and from the search index."""

from __future__ import annotations

from collections.abc import Iterable

from ..store import backups
from ..store.errors import LockedError, MemdeckError
from ..text.redact import clean
from . import index, keeping, messages, sessions, tombstones
from .database import Database, locked, reading
from .sessions import Session

_SHORTEST_TEXT = 6


def find(references: Iterable[str]) -> list[Session]:
    """Sessions to forget, from any project. An excluded one can be forgotten too."""
    with reading() as db:
        known = sessions.every(db)
    return list(dict.fromkeys(sessions.named(known, reference) for reference in references))


def excluded() -> list[Session]:
    """The sessions that were indexed before their folder was excluded, and are now hidden."""
    with reading() as db:
        shown = sessions.visible(db)
        return [session for number, session in sessions.every(db).items() if number not in shown]


def forget(chosen: Iterable[Session]) -> None:
    """Erase sessions with their subagents. No later index or import brings them back."""
    with locked() as db:
        with db.writing():
            waiting = [(session.agent, session.id) for session in chosen]
            for agent, name in waiting:
                tombstones.mark_session(db, agent, name)
                if (number := keeping.find(db, agent, name)) is not None:
                    keeping.empty(db, number)
                    db.rows("DELETE FROM sessions WHERE id = ?", (number,))
                    waiting += db.rows(
                        "SELECT agent, name FROM sessions WHERE agent = ? AND parent = ?",
                        (agent, name),
                    )
            db.rows("DELETE FROM places WHERE id NOT IN (SELECT place FROM sessions)")
            db.set_state(scrub=1)
        scrub(db)


def erase_text(*texts: str) -> int:
    """Erase every message that holds one of the texts, in any project, and return how many.

    Letter case and spacing do not matter. A message that holds it is never stored again.
    """
    cleaned = [clean(text).strip() for text in texts]
    if min(map(len, cleaned)) < _SHORTEST_TEXT:
        raise MemdeckError(
            f"Under {_SHORTEST_TEXT} characters, a text would match too much of the history.",
            "Forget the sessions that hold it: memdeck history forget SESSION",
        )
    count = 0
    with locked() as db:
        with db.writing():
            for text in cleaned:
                tombstones.mark_text(db, text)
            erased = tombstones.ErasedTexts(db)
            for number, title in db.rows("SELECT id, title FROM sessions"):
                if erased.found_in(title):
                    db.rows("UPDATE sessions SET title = '' WHERE id = ?", (number,))
                if held := sum(erased.found_in(m.content) for m in messages.of_session(db, number)):
                    keeping.rewrite(db, number)
                    count += held
            db.set_state(scrub=1)
        scrub(db)
    return count


def scrub(db: Database) -> None:
    """Rewrite the files without what was deleted. If this is cut short, the next refresh does it.

    The caller holds the lock.
    """
    index.build(db)
    db.rows("VACUUM")
    backups.renew(db, db.filename)
    if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise LockedError(
            "The text is deleted, but another process keeps it in the history's log.",
            "Close that process, then run: memdeck history index",
        )
    db.set_state(scrub=None)
