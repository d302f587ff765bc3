"""The hashes of forgotten memories, which keep extraction and imports from bringing them back."""

from __future__ import annotations

from ..text import erased
from ..text.compare import fingerprint
from ..text.escape import width
from .database import Store

PLACEHOLDER = "[forgotten]"
_SHORTEST_QUOTE = 12  # columns


def wording(text: str) -> str:
    """What every quotation of a text has: a closing full stop is often left off."""
    return text.rstrip(".。").strip() or text


def is_distinctive(text: str) -> bool:
    """Whether a passage that holds this text quotes it. Anyone might write "use uv"."""
    return width(wording(text)) >= _SHORTEST_QUOTE


def add(store: Store, text: str) -> None:
    marks = [(erased.digest(fingerprint(text)), 0, "", 0)]
    marks += [erased.mark(wording(text))] * is_distinctive(text)
    store.db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?, ?)", marks)


class Forgotten:
    def __init__(self, store: Store) -> None:
        rows = store.rows("SELECT digest, length, anchor, offset FROM forgotten")
        self._whole = {row[0] for row in rows if not row[1]}
        self._marks = [row for row in rows if row[1]]

    def __bool__(self) -> bool:
        return bool(self._whole)

    def __contains__(self, text: str) -> bool:
        """Whether a text is a forgotten one, or quotes one."""
        return bool(self) and (
            erased.digest(fingerprint(text)) in self._whole or erased.found_in(text, self._marks)
        )

    def without(self, text: str) -> str:
        """The text without the lines that quote one."""
        if not erased.found_in(text, self._marks):
            return text
        kept = "\n".join(PLACEHOLDER if line in self else line for line in text.split("\n"))
        return PLACEHOLDER if erased.found_in(kept, self._marks) else kept
