"""The word index of the active memories. It holds exactly the terms that `text.words` yields."""

from __future__ import annotations

from ..text.words import is_cjk, normalize, terms
from .memories import MANUAL_TAG, Memory, id_list
from .struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .database import Store

BEST_FIRST = "bm25(memory_terms, 1.0, 0.7, 0.5)"
_BETWEEN_CUES = " | "
_MOST_RANKED = 600  # BM25 costs a microsecond or two for each memory that it ranks


class Indexed(Struct):
    """One memory's terms."""

    id: int
    text: list[str]
    cues: list[list[str]]
    labels: list[str]


def add(store: Store, memory: Memory) -> None:
    labels = [memory.topic, *(tag for tag in memory.tags if tag != MANUAL_TAG)]
    # A word of one CJK letter is in no letter pair of its own.
    letters = [] if memory.text.isascii() else sorted(filter(is_cjk, {*normalize(memory.text)}))
    store.rows(
        "REPLACE INTO memory_terms (rowid, text, cues, labels) VALUES (?, ?, ?, ?)",
        (
            memory.id,
            " ".join(terms(memory.text)),
            _BETWEEN_CUES.join(" ".join(terms(cue)) for cue in memory.cues),
            " ".join(terms(" ".join(labels + letters))),
        ),
    )


def remove(store: Store, memory: Memory) -> None:
    store.rows("DELETE FROM memory_terms WHERE rowid = ?", (memory.id,))


def frequencies(store: Store, wanted: Iterable[str]) -> dict[str, int]:
    """How many memories hold each term. Terms that none holds are left out."""
    lookup = "SELECT term, doc FROM memory_vocabulary WHERE term = ?"
    return {term: count for asked in wanted for term, count in store.rows(lookup, (asked,))}


def nearest(store: Store, frequency: dict[str, int], limit: int) -> list[int]:
    """The memories that best match these terms, at a cost that does not grow with the store.

    The rarest terms choose the candidates. If even those are common, a candidate must hold
    several of them, and only the newest are ranked.
    """
    rarest = sorted(frequency, key=frequency.__getitem__)
    chosen, hits = [], 0
    for term in rarest:
        hits += frequency[term]
        if hits > _MOST_RANKED:
            break
        chosen.append(term)
    found = _ranked(store, " OR ".join(f'"{term}"' for term in chosen), limit) if chosen else []
    common = [f'"{term}"' for term in rarest[len(chosen) :][:3]]
    if len(common) > 1 or (common and not found):
        together = f"{common[0]} AND ({' OR '.join(common[1:] or common)})"
        found += _ranked(store, together, limit // 2 if found else limit)
    return list(dict.fromkeys(found))


def _ranked(store: Store, expression: str, limit: int) -> list[int]:
    return store.column(
        f"""SELECT id FROM (
            SELECT rowid AS id, {BEST_FIRST} AS score FROM memory_terms WHERE memory_terms MATCH ?
            ORDER BY rowid DESC LIMIT {_MOST_RANKED}
        ) ORDER BY score, id DESC LIMIT ?""",
        (expression, limit),
    )


def read(store: Store, ids: list[int]) -> list[Indexed]:
    return [
        Indexed(
            id=number,
            text=text.split(),
            cues=[cue.split() for cue in cues.split(_BETWEEN_CUES) if cue],
            labels=labels.split(),
        )
        for number, text, cues, labels in store.rows(
            f"SELECT rowid, text, cues, labels FROM memory_terms WHERE rowid IN ({id_list(ids)})"
        )
    ]
