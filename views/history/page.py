"""The History screen."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from memdeck.curate.forgetting_sessions import forget as forget_sessions
from memdeck.history.ingest import indexing
from memdeck.history.search.find import Hit
from memdeck.store import clock
from memdeck.store.errors import MemdeckError
from memdeck.store.filters import spell
from memdeck.views.core.actions import HISTORY, Handlers, phrase
from memdeck.views.core.layout import Split, across, down, fixed, share
from memdeck.views.core.styled import Document, Row
from memdeck.views.core.widgets import ListPane, Pane
from memdeck.views.shell.dialogs import Preview
from memdeck.views.shell.editor import open_form
from memdeck.views.shell.form import Form
from memdeck.views.shell.page import Page
from memdeck.views.shell.problem import problem_document
from memdeck.views.shell.shell import Shell
from memdeck.views.workspace.undoing import StoreLink
from memdeck.views.workspace.workspace import link_to

from . import carrying_on
from . import model as view
from .model import SessionReader, SessionResults
from .reading import Reading

_INDEXED_EVERY = 30  # seconds
_INDEXED_AT_MOST_EVERY = 3
"""While hooks report that a session goes on, the history is indexed this often."""


class HistoryPage(Page):
    """Searches past sessions, and shows the messages of the selected one."""

    letters_search = True

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, HISTORY)
        self.found = SessionResults()
        self.reader: SessionReader | None = None
        self.marks: set[int] = set()
        self._loaded: tuple[str, int] | None = None
        self._opened: tuple[str, str] | None = None
        self._is_outdated = False
        """Whether the session that is open may have grown since it was read."""
        self._indexed: tuple[float, object] = (0, None)
        """When this page last had the history indexed, and the workspace's stamp then."""
        self._reading: Reading | None = None
        self._is_whole = False
        """Whether the message pane has the whole session, which it has only while zoomed."""
        self.line = self.add_search_line(
            'words, a question or a "phrase"; agent: project: file: since: before:'
        )
        self.main = self.add_list(
            "past", view.COLUMNS, lambda positions: self.found.rows(positions), self._moved
        )
        self.messages = self.add_list(
            "messages", view.message_columns(), self._message_rows, self._show_row
        )
        self.message = self.add_document("message")

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            "open": self.do_open,
            "back": self.do_back,
            "copy": self.do_copy,
            "new": self.do_new,
            "archive": self.do_archive,
            "mark": self.do_mark,
            "next_hit": self.do_next_hit,
            "previous_hit": self.do_previous_hit,
            "next_tab": partial(self.switch_tab, 1),
            "previous_tab": partial(self.switch_tab, -1),
            "resume": self.do_resume,
            "hand_off": self.do_hand_off,
        }

    def layout(self) -> Split:
        if not self.main.keys:
            return down(self.main)
        if self.shell.cramped:
            return down(self.main, self.messages)
        if self.shell.narrow:
            return down(self.main, share(down(self.messages, fixed(self.message, 6)), 2))
        reader = across(share(self.messages, 3), share(self.message, 2))
        return down(share(self.main, 2), share(reader, 3))

    def _message_rows(self, positions: Sequence[int]) -> list[Row]:
        return self.reader.rows(positions, self.marks) if self.reader else []

    @property
    def hit(self) -> Hit | None:
        return None if self.main.key is None else self.found.hits[self.main.key]

    @property
    def chosen(self) -> list[str]:
        return [self.hit.session.id] if self.hit else []

    def entered(self) -> None:
        self._loaded = None
        self._index()

    def _index(self) -> None:
        self._indexed = clock.now(), self.workspace.stamp
        if not self.workspace.problem and not self.shell.is_demo and indexing.is_started():
            self.shell.indexer.start(self.store.project.checkout)

    def poll(self) -> None:
        time, stamp = self._indexed
        wait = _INDEXED_EVERY if stamp == self.workspace.stamp else _INDEXED_AT_MOST_EVERY
        if not 0 <= clock.now() - time < wait:
            self._index()
        if self._loaded and self._loaded[1] != self.shell.indexer.revision:
            self.shell.soon(lambda: self.shell.update_live(self.reload))

    async def reload(self) -> None:
        typed, indexer = self.line.value, self.shell.indexer
        typed = typed if self.workspace.own_project else f"project:all {typed}"
        wanted, was = (typed, indexer.revision), self.hit
        if self.workspace.problem:
            self.found, self._loaded = (
                SessionResults(empty_note=problem_document(self.workspace.problem)),
                None,
            )
        elif wanted == self._loaded:
            return
        elif found := await self.shell.search(lambda store: view.find(store, typed)):
            was = was if self._loaded is None or self._loaded[0] == typed else None
            self.found, self._loaded, self._is_outdated = found, wanted, not indexer.running
        else:
            return
        ids = [hit.session.id for hit in self.found.hits]
        self.main.empty = self.found.empty_note
        self.main.show(
            range(len(ids)), at=ids.index(was.session.id) if was and was.session.id in ids else 0
        )
        self.line.show_summary(indexer.state or self.found.summary)
        await self._open()

    async def search_changed(self) -> None:
        await self.reload()

    def _moved(self) -> None:
        self.shell.soon(self._open)

    async def _open(self) -> None:
        """Read the selected session, at the passage that matched."""
        hit, words = self.hit, self.found.words
        if hit is None:
            self.reader, self._opened = None, None
            self.messages.show(())
            self._show_row()
        elif (hit.session.id, words) != self._opened:
            reader = await self.shell.work(lambda _: view.open_hit(hit, words))
            self.reader, self._opened, self.marks = reader, (hit.session.id, words), set()
            self.messages.columns = view.message_columns(reader.conversation.messages)
            self.messages.show(range(len(reader.runs)), at=0)
            row = reader.row_of(hit.position)
            self.messages.move_to(row, top=row - 2)
        elif self._is_outdated and (earlier := self.reader):
            reader = await self.shell.work(lambda _: view.read_again(earlier, words))
            if reader.conversation.messages != earlier.conversation.messages:
                self._replace_reader(earlier, reader)
        self._is_outdated = False
        self._label()

    def _replace_reader(self, earlier: SessionReader, reader: SessionReader) -> None:
        """Show a session that has grown. The cursor, the marks and the scrolling stay."""

        def moved(row: int) -> int:
            return reader.row_of(earlier.runs[row][0].position) if earlier.runs else 0

        self.reader, self.marks = reader, set(map(moved, self.marks))
        self.messages.columns = view.message_columns(reader.conversation.messages)
        self.messages.show(range(len(reader.runs)), at=moved(self.messages.cursor))
        if (was := self._reading) and reader.runs:
            self._reading = reader.reading(self.messages.cursor, whole=self._is_whole)
            self._reading.part = min(was.part, len(self._reading.parts) - 1)
            self.message.show(self._reading.document()[0])
        else:
            self._show_row()

    def _show_row(self) -> None:
        """Show the message at the cursor, from its first match."""
        reader, row = self.reader, self.messages.key
        if reader is None or row is None:
            self._reading = None
        else:
            self._reading = reader.reading(row, whole=self._is_whole)
        document, start = self._reading.document() if self._reading else (Document(), 0)
        self.message.show(document, from_top=True)
        self.message.go_to(start)
        self._label()

    def _label(self) -> None:
        reader, reading = self.reader, self._reading
        self.main.label([("Sessions", "")], self.main.position)
        self.messages.label(
            [(reader.title if reader else "", "")],
            reader.position(self.messages.cursor) if reader else [],
        )
        self.message.label([(self.message.document.title, "")], reading.position if reading else [])
        self.shell.redraw()

    def switch_tab(self, by: int) -> None:
        """Go to the next or the previous part of a long text."""
        reading = self._reading
        if reading is None or not 0 <= reading.part + by < len(reading.parts):
            raise MemdeckError(f"There is no {'later' if by > 0 else 'earlier'} part.", "")
        reading.part += by
        self.message.show(reading.document()[0], from_top=True)
        self._label()

    def zoom(self, pane: Pane) -> None:
        if pane is not self.message:
            self._leave_whole()
        super().zoom(pane)

    def unzoom(self) -> bool:
        self._leave_whole()
        return super().unzoom()

    def _leave_whole(self) -> None:
        if self._is_whole:
            self._is_whole = False
            self._show_row()

    def hints(self) -> list[str]:
        if self.hit is None:
            return ["search", "index", "back"]
        if self.is_on(self.main):
            return [
                "search",
                "open",
                "resume",
                "hand_off",
                "new=promote",
                "archive=forget",
                "next_hit",
            ]
        parts = ["next_tab=next part"] if self._reading and self._reading.parts[1:] else []
        if self.is_on(self.message):
            opening = [] if self._is_whole else ["open=read session"]
            return ["back", *parts, *opening, "next_hit", "previous_hit", "copy", "zoom"]
        return [
            "open=read",
            *parts,
            "next_hit",
            "previous_hit",
            "mark",
            "new=promote",
            "copy",
            "back",
        ]

    async def _selected(self) -> tuple[Hit, SessionReader]:
        await self._open()  # The key may have come before the session was read.
        if self.hit is None or self.reader is None:
            raise MemdeckError("No session is selected.", "")
        return self.hit, self.reader

    async def do_open(self) -> None:
        await self._open()
        if not self.reader:
            return
        if self.is_on(self.main):
            self.focus_on(self.messages)
        elif not self._is_whole:
            self.zoom(self.message)
            self._is_whole = True
            self._show_row()

    async def do_back(self) -> None:
        was_reading = self.is_on(self.message)
        if self.unzoom() and was_reading:
            self.focus_on(self.messages)
        elif self.marks:
            self.marks = set()
            self.messages.repaint()
        elif not self.leave_pane():
            self.line.set("")
            await self.reload()
            await self.shell.screens.go_back()

    async def open_quotation(self, session: str, quote: str) -> None:
        """Show a session, at the message in which the user said these words."""
        self.line.set(spell("session", session))
        await self.reload()
        if self.reader and (row := self.reader.row_quoting(quote)) is not None:
            self.messages.move_to(row, top=row - 2)

    async def do_next_hit(self, by: int = 1) -> None:
        _, reader = await self._selected()
        if not reader.hits:
            raise MemdeckError(
                "There are no hits to step through.", phrase("Search with {search}.")
            )
        self.messages.move_to(reader.next_hit(self.messages.cursor, by))

    async def do_previous_hit(self) -> None:
        await self.do_next_hit(-1)

    @property
    def markable(self) -> ListPane:
        return self.messages

    def mark_up_to(self, position: int) -> None:
        low, high = sorted((position, self.messages.cursor))
        self.marks.update(range(low, high + 1))
        self.messages.repaint()

    def do_mark(self) -> None:
        if self.is_on(self.main):
            raise MemdeckError("Only messages are marked.", phrase("Open the session with {open}."))
        self.marks ^= {self.messages.cursor}
        self.messages.repaint()
        self.messages.step(1)

    @property
    def _chosen_rows(self) -> list[int]:
        """The marked rows of the session, or else the cursor's."""
        return sorted(self.marks) or [self.messages.cursor]

    async def do_copy(self) -> None:
        _, reader = await self._selected()
        self.shell.copy(reader.text(self._chosen_rows))

    async def do_new(self) -> None:
        """Write a memory from the chosen messages."""
        hit, reader = await self._selected()
        form = Form(text=reader.text(self._chosen_rows), session=reader.conversation.session.id)
        await open_form(self.shell, form, into=self._other_project(hit))

    def _other_project(self, hit: Hit) -> StoreLink | None:
        """The store for a memory from a session, unless the session is the open project's."""
        place, own = hit.session.place, self.workspace.own_project
        if own and place.project == own.project_key:
            return None
        if os.path.isdir(place.root):
            return link_to(place.root)
        if own is None:
            raise MemdeckError(
                "That session's project is not here.", phrase("{project} switches to another.")
            )
        return self.workspace.link(0)

    async def do_archive(self) -> None:
        """Erase the selected session, after asking."""
        hit = self.hit  # A session that cannot be read can still be forgotten.
        if hit is None:
            raise MemdeckError("No session is selected.", "")

        async def forget() -> None:
            warnings = await self.shell.work(lambda _: forget_sessions([hit.session]))
            self.shell.note_final("Erasing")
            self._loaded = None
            await self.reload()
            self.shell.messages.say(" ".join(("Forgotten.", *warnings)))

        await self.shell.open(Preview(view.forget_preview(hit), ("erase", forget)))

    async def resume_named(self, name: str) -> None:
        """Select a session, and offer to resume it.

        Live resumes through this screen, since only a transcript says in which folder a session
        ran.
        """
        self.line.set("")
        await self.reload()
        names = [hit.session.id for hit in self.found.hits]
        if name not in names:
            raise MemdeckError(
                "That session is not listed here yet.",
                phrase("Index with {index}, or look for it with {search}."),
            )
        self.main.move_to(names.index(name))
        await self.do_resume()

    async def do_resume(self) -> None:
        hit, _ = await self._selected()
        await carrying_on.offer_resume(self.shell, hit)

    async def do_hand_off(self) -> None:
        hit, _ = await self._selected()
        await carrying_on.offer_handoff(self.shell, hit)
