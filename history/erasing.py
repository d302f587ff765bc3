"""Erasing for good: from the database, its free pages and its log, and from the search index."""

from __future__ import annotations

from collections.abc import Iterable

from ..store import backups
from ..store.database import Store
from ..store.errors import LockedError, MemdeckError
from ..store.forgotten import is_distinctive
from ..store.quotes import Quotes
from ..text.redact import clean
from ..text.secret_values import CUT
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


def of_project(store: Store, since: float | None, before: float | None) -> list[Session]:
    """The sessions that were last active in that stretch of time."""
    with reading() as db:
        own = [s for s in sessions.visible(db, store).values() if s.number == s.top]
    return [s for s in own if (since or 0) <= s.ended and (before is None or s.ended < before)]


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

    Letter case, spacing and punctuation do not matter. Such a message is never stored again.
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
            quotes = Quotes(list(filter(is_distinctive, cleaned)))

            def holds(text: str) -> bool:
                return erased.found_in(text) or (CUT in text and quotes.without(text) != text)

            for number, title in db.rows("SELECT id, title FROM sessions"):
                if holds(title):
                    db.rows("UPDATE sessions SET title = '' WHERE id = ?", (number,))
                every = list(messages.of_session(db, number))
                kept = [message for message in every if not holds(message.content)]
                if len(kept) < len(every):
                    keeping.rewrite(db, number, kept)
                    count += len(every) - len(kept)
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
