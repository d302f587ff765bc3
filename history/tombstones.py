"""Knowing what was erased when it comes again, without keeping it."""

from ..text import erased
from ..text.erased import digest
from .database import Database


def mark_session(db: Database, agent: str, name: str) -> None:
    db.rows("INSERT OR IGNORE INTO forgotten VALUES (?)", (digest(f"{agent}\0{name}"),))


def is_forgotten(db: Database, agent: str, name: str) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten WHERE digest = ?", (digest(f"{agent}\0{name}"),)))


def mark_text(db: Database, text: str) -> None:
    db.rows("INSERT OR IGNORE INTO erased VALUES (?, ?, ?, ?)", erased.mark(text))


class ErasedTexts:
    def __init__(self, db: Database) -> None:
        self._marks = db.rows("SELECT digest, length, anchor, offset FROM erased")

    def __bool__(self) -> bool:
        return bool(self._marks)

    def found_in(self, text: str) -> bool:
        return erased.found_in(text, self._marks)
