"""Searching the memories of every project."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from heapq import merge

from memdeck.store.db.connection import Store
from memdeck.store.filters import VALUE, parse, spell, unquoted
from memdeck.store.memory import memories
from memdeck.store.queries import search
from memdeck.text.escape import width
from memdeck.views.core.actions import key
from memdeck.views.core.styled import Column, Document, Line, Row
from memdeck.views.workspace.everywhere import AllWorkspace
from memdeck.views.workspace.row_keys import by_store, key_of, split

from . import model as view
from .model import MemoryResults

_PROJECT = re.compile(rf"(?<!\S)(-?)project:({VALUE})", re.IGNORECASE)
_WIDEST_NAME = 16


@dataclass
class AllResults(MemoryResults):
    """The results of a search of every project, with the widths that their columns need."""

    name_cells: int = 0

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("mark", 3),
            Column("project", self.name_cells),
            Column("id", self.id_cells, right=True),
            Column("category", 8, needs=70),
            Column("importance", 1),
            Column("text"),
            Column("age", 4, needs=74, right=True),
        )


def find(workspace: AllWorkspace, text: str, order: str | None) -> MemoryResults:
    """Search every project, and merge the results. Only the worker may call this.

    Partial matches are listed only if no project has a full match.
    """
    typed = parse(_PROJECT.sub("", text))
    named = [(bool(dash), unquoted(name).lower()) for dash, name in _PROJECT.findall(text)]
    searched = _named(workspace, [name for is_negated, name in named if not is_negated])
    if not searched:
        typed.fault = "project: takes a project's name"
    if left_out := [name for is_negated, name in named if is_negated and name]:
        searched = sorted({*searched} - {*_named(workspace, left_out)})
    query, closest = typed.query(order), search.LOOSEST
    matches: dict[int, tuple[array[float], array[int]]] = {}

    def look(at: int, store: Store) -> None:
        nonlocal closest
        if typed.ids:
            own = [n for n in typed.ids if (n > memories.GLOBAL_IDS) == store.is_global]
            ids, looseness = [memory.id for memory in memories.by_ids(store, own)], 0
        else:
            ids, looseness = search.search_own(store, query, closest)
        if not ids:
            return
        if looseness < closest:
            closest = looseness
            matches.clear()
        ranks = range(len(ids)) if typed.ids else search.ranks(store, query, ids)
        base = key_of(at, 0)
        matches[at] = array("d", ranks), array("q", [base + memory for memory in ids])

    for at in searched:
        workspace.visit(at, partial(look, at))
    merged = merge(*(zip(*pair, strict=True) for pair in matches.values()))
    total = sum(workspace.stores[at].total for at in workspace.readable)
    found = AllResults(typed, order, array("q", (key for _, key in merged)), total)
    for at, (_, keys) in matches.items():
        found.name_cells = max(
            found.name_cells, min(width(workspace.stores[at].name), _WIDEST_NAME)
        )
        found.id_cells = max(found.id_cells, len(memories.label(split(max(keys))[1])))
    if text.strip():
        found.empty_note.say("No memory of any project matches.", "strong").gap()
        found.empty_note.offer(key("back"), "clear the search")
    else:
        found.empty_note = Document().say("No project has a memory yet.", "strong").gap()
        found.empty_note.offer(key("new"), "write one").offer(key("project"), "switch project")
    return found


def _named(workspace: AllWorkspace, wanted: Sequence[str]) -> list[int]:
    """The numbers of the stores that `project:` filters name, or of all if there is none."""
    names = {at: workspace.stores[at].name.lower() for at in workspace.readable}
    found: set[int] = set()
    for name in wanted or [""]:
        exact = [at for at in names if names[at] == name]
        found.update(exact or (at for at in names if names[at].startswith(name)))
    return sorted(found)


def complete(workspace: AllWorkspace, text: str) -> str | None:
    """The text with a `project:` filter at its end completed, if it can be."""
    last = text.rpartition(" ")[2].lower().removeprefix("-")
    options = (
        "project:",
        *(spell("project", workspace.stores[at].name) for at in workspace.readable),
    )
    longer = (o for o in options if len(o) > len(last) > 2 and o.lower().startswith(last))
    return next((text + option[len(last) :] for option in longer), None)


def rows(workspace: AllWorkspace, keys: Sequence[int], words: str, marks: set[int]) -> list[Row]:
    """The Memories screen's rows for these keys, each with its project."""
    found: dict[int, Row] = {}
    for at, ids in by_store(keys).items():
        marked = {memory for memory in ids if key_of(at, memory) in marks}
        for memory, row in zip(
            ids, view.rows(workspace.store_of(at), ids, words, marked), strict=True
        ):
            project: Line = [(workspace.stores[at].name, "info")]
            found[key_of(at, memory)] = [row[0], project, *row[1:]] if row else []
    return [found[key] for key in keys]
