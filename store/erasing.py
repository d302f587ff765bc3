"""Erasing what hooks recorded of a session, from the rows and from the file's free pages."""

from __future__ import annotations

import os
from contextlib import suppress

from . import archives, recorder, sessions
from .database import Store
from .errors import LockedError


def erase_session(store: Store, agent: str, name: str, started: float) -> None:
    """Its memories, plans and directives stay. Call `scrub` afterwards.

    What other sessions were told since it began may quote it, so that record goes too.
    """
    recorder.catch_up(store)
    with store:
        session = sessions.number(store, agent, name)
        since = min(started, sessions.get(store, session).started) if session else started
        store.rows("DELETE FROM deliveries WHERE time >= ?", (since,))
        store.rows(
            "DELETE FROM feed WHERE label = 'recall' AND text LIKE '%history: %' AND time >= ?",
            (since,),
        )
        if session is None:
            return
        for path in archives.paths(store, session):
            with suppress(FileNotFoundError):
                os.remove(path)
        store.rows(
            "DELETE FROM note_terms WHERE rowid IN (SELECT id FROM notes WHERE session = ?)",
            (session,),
        )
        for table in ("feed", "notes", "archives", "handoffs", "signals", "tasks"):
            store.rows(f"DELETE FROM {table} WHERE session = ?", (session,))
        store.rows("DELETE FROM keywords")  # their counts do not say which session they came from
        # With no transcript it is not taken for a session that was never saved.
        store.rows("UPDATE sessions SET title = '', transcript = '' WHERE id = ?", (session,))


def scrub(store: Store) -> None:
    """Deleted text stays in the word index, the free pages and the log until each is rewritten."""
    with store:
        store.rows("INSERT INTO note_terms (note_terms) VALUES ('optimize')")
    store.rows("VACUUM")
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise LockedError(
            "The text is deleted, but another program keeps an old copy of the store open.",
            "It goes when that program closes.",
        )
