"""Taking a retired memory's words out of notes, summaries, archives and handoffs.

Otherwise an agent would go on reading there what the user has just corrected.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..text.words import content_terms
from . import archives, notes
from .database import Store
from .files import PROGRESS, replace_file
from .memories import Memory
from .notes import Note
from .retired import POINTER, STILL_TRUE

_BREAK = re.compile(r"((?<=[.!?])[ \t]+|(?<=[。！？])|\n+|(?<=:\*\*) |^# )")
_MOST_TERMS = 100


def sentences(text: str) -> list[str]:
    return [part for part in _BREAK.split(text)[::2] if part]


def withdraw(store: Store, memory: Memory) -> None:
    """Call it in the transaction that retires the memory."""
    if memory.reason in STILL_TRUE:
        return
    store.after_commit.add(lambda _: _from_handoffs(store, memory))
    if not (wanted := _terms(memory)):
        return
    for note in notes.holding(store, wanted):
        from_note(note, [memory])
        notes.rewrite(store, note)
    if paths := archives.paths(store, memory.session):
        store.after_commit.add(lambda _: _from_files(paths, memory))


def from_note(note: Note, retired: Sequence[Memory]) -> None:
    note.title, note.body, note.next_steps = (
        without(text, retired) for text in (note.title, note.body, note.next_steps)
    )


def without(text: str, retired: Sequence[Memory]) -> str:
    """The text with a pointer in place of each sentence that says little but a retired memory."""
    if not retired:
        return text
    stated = [(memory.id, _terms(memory)) for memory in retired]
    parts = _BREAK.split(text)
    for at in range(0, len(parts), 2):
        held = content_terms(parts[at]).keys()
        for number, terms in stated:
            if terms and terms <= held and len(held) <= 2 * len(terms) + 2:
                parts[at] = f"{POINTER}{number}]"
    return "".join(parts)


def _terms(memory: Memory) -> set[str]:
    """None for a memory so short that it would match other statements, or too long to quote."""
    terms = set(content_terms(memory.text))
    return terms if 2 <= len(terms) <= _MOST_TERMS else set()


def _from_files(paths: list[str], memory: Memory) -> None:
    for path in paths:
        with suppress(FileNotFoundError):  # the user may clear old archives away
            text = Path(path).read_text(encoding="utf-8", errors="replace")
            if (kept := without(text, [memory])) != text:
                replace_file(path, kept.encode())


def _from_handoffs(store: Store, memory: Memory) -> None:
    for pattern in (PROGRESS, f"worktrees/*/{PROGRESS}"):
        for path in Path(store.folder).glob(pattern):
            text = path.read_text(encoding="utf-8", errors="replace")
            others = re.sub(rf"(?m)^- #{memory.id} .*\n", "", text)
            if (kept := without(others, [memory])) != text:
                replace_file(str(path), kept.encode())
