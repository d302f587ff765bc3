"""Knowing what was erased when it comes again, without keeping it."""

from hashlib import blake2b

from .database import Database

_ANCHOR = 3


def mark_session(db: Database, agent: str, name: str) -> None:
    db.rows("INSERT OR IGNORE INTO forgotten VALUES (?)", (_digest(f"{agent}\0{name}"),))


def is_forgotten(db: Database, agent: str, name: str) -> bool:
    return bool(
        db.value("SELECT 1 FROM forgotten WHERE digest = ?", (_digest(f"{agent}\0{name}"),))
    )


def mark_text(db: Database, text: str) -> None:
    """Keep its digest and length, and three letters that say where to try the digest."""
    text = _folded(text)
    longest = max(text.split(), key=len)
    offset = text.index(longest) + max(len(longest) - _ANCHOR, 0) // 2
    db.rows(
        "INSERT OR IGNORE INTO erased VALUES (?, ?, ?, ?)",
        (_digest(text), len(text), text[offset : offset + _ANCHOR], offset),
    )


class ErasedTexts:
    def __init__(self, db: Database) -> None:
        self._marks = db.rows("SELECT digest, length, anchor, offset FROM erased")

    def found_in(self, text: str) -> bool:
        """Whatever the letter case and the spacing."""
        folded = _folded(text) if self._marks else ""
        for digest, length, anchor, offset in self._marks:
            at = folded.find(anchor, offset)
            while at >= 0:
                if _digest(folded[at - offset : at - offset + length]) == digest:
                    return True
                at = folded.find(anchor, at + 1)
        return False


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
