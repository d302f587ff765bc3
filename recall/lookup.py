"""The answers to an agent that asks: an index first, and the full text only on request."""

from __future__ import annotations

from ..store import clock, feed, memories
from ..store import stats as counts
from ..store.database import Store
from ..store.errors import MemdeckError
from ..store.feed import Entry
from ..store.memories import Memory
from ..store.search import Query, count
from ..store.search import search as find
from ..store.timeline import around, find_observations
from ..store.writer import Saved
from ..text.escape import inert, shorten
from . import wording

_ROW = 160  # columns, so that a row of CJK too stays under 100 tokens
_MOST_OBSERVATIONS = 5


def search(store: Store, words: str, limit: int) -> str:
    if not words.strip():
        return wording.NO_MATCH
    found = memories.by_ids(store, find(store, Query(words=words), limit))
    calls = find_observations(store, words, min(_MOST_OBSERVATIONS, limit - len(found)))
    return _rows([*map(_memory_row, found), *map(_entry_row, calls)], wording.NO_MATCH)


def recent(store: Store, category: str | None, limit: int) -> str:
    category = category and memories.known_category(category)
    found = memories.recent(store, sessions=5, limit=limit, category=category)
    left_out = count(store, Query(category=category)) - len(found)
    rows = [*map(_memory_row, found), *([wording.more(left_out)] if left_out else [])]
    return _rows(rows, wording.NO_MEMORIES)


def topics(store: Store, limit: int) -> str:
    listed = list(counts.topics(store).items())
    rows = [f"- {inert(topic)}: {number}" for topic, number in listed[:limit]]
    return _rows(
        rows + [wording.more(len(listed) - limit)] * (len(listed) > limit), wording.NO_TOPICS
    )


def stats(store: Store) -> str:
    numbers = counts.statistics(store)
    numbers.update(numbers.pop("categories"))
    return ", ".join(f"{name} {number}" for name, number in numbers.items())


def timeline(store: Store, reference: str) -> str:
    anchor, entries = around(store, reference)
    rows = [_entry_row(entry) + " ← this one" * (entry.id == anchor) for entry in entries]
    return _rows(rows, wording.NO_TIMELINE)


def get(store: Store, references: list[str]) -> str:
    """One unknown id costs only its own row."""
    rows, missing = [], []
    for reference in references:
        try:
            number = feed.parse_reference(reference)
            if number is None:
                rows.append(_whole_memory(memories.get(store, reference)))
            else:
                rows.append(_whole_entry(feed.get(store, number)))
        except MemdeckError as error:
            missing.append(error)
    if not rows:
        raise missing[0]
    return wording.frame(*rows, *(inert(error.cause) for error in missing))


def saved(result: Saved) -> str:
    rows = [f"{result.outcome} #{result.memory.id} (name: {inert(result.memory.name)})"]
    rows += [f"Replaced {wording.preview(old, _ROW)[2:]}" for old in result.retired]
    rows += [wording.flagged(other) for other in result.flagged]
    return "\n".join(rows)


def _rows(rows: list[str], otherwise: str) -> str:
    return wording.frame(*rows) if rows else otherwise


def _memory_row(memory: Memory) -> str:
    return f"{wording.preview(memory, _ROW)} ({clock.age(memory.updated)} ago)"


def _entry_row(entry: Entry) -> str:
    return f"{_entry_lead(entry)} {inert(shorten(entry.summary, _ROW))}"


def _entry_lead(entry: Entry) -> str:
    label = "user" if entry.kind == feed.PROMPT else entry.label
    return f"- {entry.reference} {clock.local(entry.time)} [{label}{', failed' * entry.failed}]"


def _whole_memory(memory: Memory) -> str:
    notes = [
        *([] if memory.active else [f"NO LONGER CURRENT: {memory.fate}"]),
        f"name {memory.name}",
        f"importance {memory.importance}",
        *([f"topic {memory.topic}"] if memory.topic else []),
        *([f"tags {', '.join(memory.tags)}"] if memory.tags else []),
        f"saved {clock.local(memory.updated, '%Y-%m-%d')}",
    ]
    return f"{wording.in_full(memory)}\n  ({inert('; '.join(notes))})"


def _whole_entry(entry: Entry) -> str:
    output = f"\n  output: {inert(entry.output)}" if entry.output else ""
    return f"{_entry_lead(entry)} {inert(entry.summary)}{output}"
