"""The Memories screen: what a search found, its rows, and the tabs of the detail pane."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from memdeck.recall.on_request import language_hint
from memdeck.store import clock
from memdeck.store.db.connection import Store
from memdeck.store.filters import ParsedSearch, parse
from memdeck.store.markdown import scopes
from memdeck.store.memory import flags, memories
from memdeck.store.memory.memories import Memory
from memdeck.store.queries.search import ORDERS, search
from memdeck.text.escape import count, shorten
from memdeck.views.core.actions import key
from memdeck.views.core.styled import Column, Document, Line, Row, highlight, tabs

from . import documents, guarding, quotations, use
from .transfer import offer_import, offer_learning

TABS = ("Detail", "Chain", "Use")
_ORDERS = (None, *ORDERS)


@dataclass
class MemoryResults:
    """The ids of the memories that a search found. `total` counts all that are active."""

    typed: ParsedSearch = field(default_factory=ParsedSearch)
    order: str | None = None
    ids: array[int] = field(default_factory=lambda: array("q"))
    total: int = 0
    id_cells: int = 2
    """Wide enough for any of the project's ids, so that the columns keep still as one types."""
    has_files: bool = False
    """Whether any memory is shared or global, in which case the rows need room for its mark."""
    empty_note: Document = field(default_factory=Document)
    """Why the list is empty, if it is."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return (
            Column("mark", 3 if self.has_files else 2),
            Column("id", self.id_cells, right=True),
            Column("category", 8, needs=50),
            Column("importance", 1),
            Column("text"),
            Column("age", 4, needs=58, right=True),
        )

    @property
    def summary(self) -> Line:
        """What to say beside the search box: how many were found, and in which order."""
        if self.typed.fault:
            return [(self.typed.fault, "warn")]
        order = self.order or ("best" if self.typed.words.strip() else "newest")
        archived = any("archived" in fields for fields in self.typed.filters.values())
        whole = "archived" if archived else f"of {self.total:,}"
        ordering = "" if self.typed.ids else f", {order} first"
        return [(f"{len(self.ids):,} {whole}{ordering}", "dim")]


def find(store: Store, text: str, order: str | None) -> MemoryResults:
    """Search the memories for what is typed."""
    typed = parse(text)
    if typed.ids:
        ids = [memory.id for memory in memories.by_ids(store, typed.ids)]
    else:
        ids = search(store, typed.query(order))
    found = MemoryResults(typed, order, array("q", ids), memories.count_visible(store))
    highest = (memories.newest_id(store), max(ids, default=0))  # the second may be a global one
    found.id_cells = max(len(memories.label(number)) for number in highest)
    found.has_files = scopes.has_files(store)
    if not ids:
        found.empty_note = _empty_note(store, found)
    return found


def next_order(found: MemoryResults) -> str | None:
    """The order that the sort key changes to. None is the default order."""
    following = _ORDERS[(_ORDERS.index(found.order) + 1) % len(_ORDERS)]
    return "oldest" if following == "newest" and not found.typed.words.strip() else following


def _empty_note(store: Store, found: MemoryResults) -> Document:
    """Explain an empty list: which filter hides memories, or how to get some."""
    typed = found.typed
    asked = bool(typed.words.strip() or typed.filters)
    document = (
        Document().say("No memory matches." if asked else "No active memory.", "strong").gap()
    )
    if hint := language_hint.for_memories(store, typed.words, has_found=False):
        document.say(hint, "warn")
    for name in typed.filters:
        if hidden := len(search(store, typed.query(without=name))):
            document.add((name, "key"), (f" hides {count(hidden, 'memory')}.", ""))
    query, archived = typed.query(), 0
    if not query.archived and not typed.ids:
        query.archived = True
        if archived := len(search(store, query)):
            document.add(("is:archived", "hint"), (f" finds {count(archived, 'memory')}.", ""))
    if asked:
        return document.gap().offer(key("back"), "clear the search")
    if not archived:
        document = Document().say("No memories yet.", "strong").gap()
        document.say("Your agent saves what it learns, and you can tell it to remember something.")
    document.gap().offer(key("new"), "write one yourself")
    return offer_import(store, document if store.is_global else offer_learning(document))


def rows(store: Store, ids: Sequence[int], words: str, marks: set[int]) -> list[Row]:
    """The list's rows for these memories, with the matches of `words` marked."""
    found = {memory.id: memory for memory in memories.by_ids(store, ids)}
    flagged = flags.among(store, ids)
    return [
        _row(found[number], words, number in marks, number in flagged) if number in found else []
        for number in ids
    ]


def _row(memory: Memory, words: str, marked: bool, flagged: bool) -> Row:
    state: Line = [("★", "warn")] if memory.pinned else []
    if not memory.active:
        state = [("✗", "bad")]
    elif flagged:
        state = [("≈", "warn")]
    if mark := memories.SCOPE_MARKS[memory.scope]:
        state = [*(state or [(" ", "")]), (mark, "info")]
    text = highlight(shorten(memory.text, 240), words, "" if memory.active else "dim")
    return [
        [("✓" if marked else " ", "good"), *state],
        [(memory.label, "good" if marked else "dim")],
        [(memory.category, documents.CATEGORY_ROLES[memory.category])],
        [(str(memory.importance), "warn" if memory.importance == 5 else "dim")],
        [*guarding.in_a_row(memory), *quotations.in_a_row(memory, text)],
        [(clock.age(memory.updated), "dim")],
    ]


def tab_title(store: Store, memory: Memory, tab: int) -> Line:
    """The detail pane's title: the memory's id, and the tabs."""
    versions = len(memories.chain(store, memory))
    badges = {**dict.fromkeys(TABS, 0), "Chain": versions if versions > 1 else 0}
    return [(f"{memory.label}  ", "strong"), *tabs(badges, TABS[tab])]


def tab_document(store: Store, memory: Memory, tab: int, words: str) -> Document:
    """What a tab of the detail pane shows for a memory."""
    if TABS[tab] == "Detail":
        return documents.memory_detail(store, memory, words)
    if TABS[tab] == "Chain":
        return documents.memory_chain(store, memory)
    return use.document(store, memory)
