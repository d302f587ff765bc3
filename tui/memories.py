"""The Memories screen."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.suggester import Suggester

from ..store import journal, memories
from ..store.errors import MemdeckError
from ..store.memories import Memory
from ..store.writer import require_active
from ..views import memories as view
from ..views import query, welcome
from ..views.actions import MEMORIES
from ..views.form import Form
from ..views.memories import Found
from ..views.styled import Document, Line, Row
from .page import Page
from .paged_list import PagedList
from .pane import DocumentPane
from .search_line import SearchLine

_MOST_MERGED = 20


class Completer(Suggester):
    def __init__(self, page: Page) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self.page = page

    async def get_suggestion(self, value: str) -> str | None:
        with self.page.dashboard.reporting():
            return query.complete(self.page.store, value)
        return None


class MemoriesPage(Page):
    def __init__(self) -> None:
        super().__init__(id=MEMORIES)
        self.found = Found()
        self.marks: set[int] = set()
        self.tab = 0
        self.order: str | None = None
        self._last_marked: int | None = None
        self._loaded: tuple[str, str | None, int, int] | None = None
        self._before_opening: tuple[str, int | None] = ("", None)
        self.line = SearchLine(
            "words, #id, or cat: topic: tag: imp: agent: since: is:", Completer(self)
        )
        self.box = self.line.box
        self.main = PagedList("list", self.found.columns, self.reading(self._rows), self._moved)
        self.detail = DocumentPane("detail")

    def compose(self) -> ComposeResult:
        yield self.line
        with Horizontal(classes="split"):
            yield self.main
            yield self.detail

    def _rows(self, ids: Sequence[int]) -> list[Row]:
        words = "" if self.found.typed.ids else self.found.typed.words
        return view.rows(self.store, ids, words, self.marks)

    @property
    def current(self) -> Memory | None:
        return next(iter(memories.by_ids(self.store, [self.main.key or 0])), None)

    async def reload(self, on: int | None = None) -> None:
        if self.deck.problem:
            self._loaded, self.found = None, Found(nothing=welcome.problem(self.deck.problem))
            self.main.empty = self.found.nothing
            self.main.show(())
            self.detail.show(Document())
            return
        text, order = self.line.box.value, self.order
        wanted = (text, order, self.deck.generation, journal.revision(self.store))
        if wanted != self._loaded:
            found = await self.dashboard.search(lambda store: view.find(store, text, order))
            if found is None:
                return
            asked_anew = self._loaded is None or wanted[:3] != self._loaded[:3]
            self._loaded, self.found = wanted, found
            self.main.columns, self.main.empty = found.columns, found.nothing
            self.main.show(found.ids, on=on, at=0 if asked_anew and on is None else None)
        elif on is not None:
            self.main.show(self.found.ids, on=on)
        self.line.tell(self.found.summary)
        self._describe()

    async def search_changed(self) -> None:
        await self.reload()

    async def changed(self, focus: int | None = None) -> None:
        self.marks.clear()
        if focus is not None and self.found.typed.ids and focus not in self.found.typed.ids:
            self.line.set(f"#{focus} {self.line.box.value}")
        await self.reload(on=focus)
        self.main.repaint()
        await super().changed()

    async def open_ids(self, ids: Sequence[int]) -> None:
        if not self.found.typed.ids:
            self._before_opening = (self.line.box.value, self.main.key)
        await self.look_for(" ".join(f"#{number}" for number in ids))

    async def look_for(self, text: str, on: int | None = None) -> None:
        self.line.set(text)
        self.leave_pane()
        await self.reload(on)

    def _moved(self) -> None:
        with self.dashboard.reporting():
            self._describe(from_top=True)

    def _describe(self, *, from_top: bool = False) -> None:
        memory = self.current
        if memory is None:
            self.detail.show(Document())
            self.detail.label([("Detail", "dim")])
        else:
            words = "" if self.found.typed.ids else self.found.typed.words
            document = view.tab_document(self.store, memory, self.tab, words)
            self.detail.show(document, from_top=from_top)
            self.detail.label(view.tab_title(self.store, memory, self.tab))
        place: Line = [(f"{self.main.cursor + 1:,} of {len(self.main.keys):,}", "dim")]
        marked: Line = [(f", {len(self.marks):,} marked", "good")] if self.marks else []
        self.main.label([("Memories", "")], [*place, *marked] if self.main.keys else marked)
        self.dashboard.frame.show_footer()

    def hints(self) -> list[str]:
        if self.is_on(self.detail):
            return [
                "back",
                "next_tab",
                *["open"] * bool(self.detail.document.links),
                "edit",
                "zoom",
            ]
        if self.marks:
            return ["merge", "archive", "pin", "restore", "mark", "mark_range", "back"]
        memory = self.current
        if memory is None:
            return ["search", "new", "undo", "back"]
        curating = ["edit", "archive", "pin"] if memory.active else ["restore"]
        return ["search", *curating, "new", "mark", "undo", "next_tab", "origin", "sort"]

    def targets(self) -> list[int]:
        if self.marks:
            return sorted(self.marks)
        if self.main.key is None:
            raise MemdeckError("No memory is selected.", "")
        return [self.main.key]

    def do_search(self) -> None:
        self.unzoom()
        self.focus_on(self.line.box)

    async def do_sort(self) -> None:
        self.order = view.next_order(self.found)
        await self.reload()

    def do_mark(self) -> None:
        if self.main.key is not None:
            self.marks ^= {self.main.key}
            self._last_marked = self.main.key
            self.main.repaint()
            self.main.step(1)

    def do_mark_range(self) -> None:
        keys = self.main.keys
        start = keys.index(self._last_marked) if self._last_marked in keys else self.main.cursor
        low, high = sorted((start, self.main.cursor))
        self._last_marked = self.main.key
        self._set_marks(self.marks.union(keys[low : high + 1]))

    def do_mark_all(self) -> None:
        everything = set(self.main.keys)
        self._set_marks(set() if everything <= self.marks else everything)

    def _set_marks(self, marks: set[int]) -> None:
        self.marks = marks
        self.main.repaint()
        self._describe()

    async def do_merge(self) -> None:
        ids = self.targets()
        if len(ids) == 1 and (partners := view.flagged_with(self.store, ids[0])):
            ids = sorted([*ids, *partners])
        if not 2 <= len(ids) <= _MOST_MERGED:
            raise MemdeckError(
                f"A merge takes 2 to {_MOST_MERGED} memories.", "Mark them with space."
            )
        await self.dashboard.open_form(Form([require_active(self.store, number) for number in ids]))

    def do_next_tab(self, by: int = 1) -> None:
        self.tab = (self.tab + by) % len(view.TABS)
        self._describe(from_top=True)

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    async def do_open(self) -> None:
        if not self.is_on(self.detail):
            if self.main.keys:
                (self.zoom if self.dashboard.narrow else self.focus_on)(self.detail)
        elif self.detail.document.links:
            await self.open_ids(self.detail.document.links)

    async def do_origin(self) -> None:
        source = memories.get(self.store, self.targets()[0]).source
        await self.dashboard.open_entry(source or 0)

    async def do_back(self) -> None:
        if self.leave_pane():
            return
        if self.marks:
            self._set_marks(set())
            return
        text, key = self._before_opening if self.found.typed.ids else ("", self.main.key)
        self._before_opening = ("", None)
        await self.look_for(text, on=key)
        await self.dashboard.go_back()

    def do_copy(self) -> None:
        self.copy("\n".join(memory.text for memory in memories.by_ids(self.store, self.targets())))
