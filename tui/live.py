"""The Live screen."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ..store import feed
from ..store.errors import MemdeckError
from ..store.sessions import Session
from ..views import cards, live, welcome
from ..views.actions import LIVE
from ..views.form import Form
from ..views.live import Feed
from ..views.styled import Document, Line, Row
from .bar import Bar
from .card import Card
from .page import Page
from .paged_list import PagedList
from .pane import DocumentPane


class LivePage(Page):
    def __init__(self) -> None:
        super().__init__(id=LIVE)
        self.feed = Feed()
        self.following = True
        self._seen = 0
        self._generation = -1
        self._sessions: dict[int, Session] = {}
        self.main = PagedList("activity", live.FEED_COLUMNS, self.reading(self._rows), self._moved)
        self.sessions = PagedList("sessions", live.SESSION_COLUMNS, self._session_rows)
        self.sessions.add_class("aside")  # its cursor shows only while it has the focus
        self.sessions.empty = Document().say("None yet", "dim")
        self.cards = {draw: Card(action) for draw, action in cards.CARDS.items()}
        self.selected = DocumentPane("selected")
        self.summary = Bar("cards-line")

    def compose(self) -> ComposeResult:
        yield self.summary
        yield Horizontal(*self.cards.values(), id="cards")
        with Horizontal(classes="split"):
            yield self.main
            with Vertical(classes="side"):
                yield self.sessions
                yield self.selected

    def _rows(self, keys: Sequence[int]) -> list[Row]:
        return self.feed.rows(self.store, keys)

    def _session_rows(self, keys: Sequence[int]) -> list[Row]:
        return [live.session_row(self._sessions[key], self.feed.session) for key in keys]

    async def reload(self) -> None:
        if self.deck.problem or self._generation != self.deck.generation:
            self._generation, self.following = self.deck.generation, True
            self.feed = Feed(self.feed.words)
        if self.deck.problem:
            self.main.empty = welcome.problem(self.deck.problem)
            self.main.show(())
            self.sessions.show(())
            self._label()
            return
        self.feed.extend(self.store)
        self._show()
        self.tick()

    def tick(self) -> None:
        if not self.deck.problem:
            self._sessions = live.latest_sessions(self.store)
            self.sessions.show(list(self._sessions), at=None if self.is_on(self.sessions) else 0)
            if self.dashboard.narrow or self.dashboard.short:
                self.summary.show([(cards.in_a_line(self.store), "")])
            else:
                for draw, card in self.cards.items():
                    card.show(draw(self.store))

    def _show(self, on: int | None = None) -> None:
        keys = self.feed.keys
        if not keys:
            filtered = self.feed.filtered
            self.main.empty = (
                welcome.no_match(self.feed.words) if filtered else welcome.quiet(self.store)
            )
        self.main.show(keys, on=on, at=len(keys) if self.following else None)
        self._describe(from_top=self.following)

    def _moved(self) -> None:
        at_end = self.main.cursor >= len(self.feed.keys) - 1
        if self.following and not at_end:
            self._seen = self.feed.keys[-1]
        self.following = at_end
        if not self.feed.whole and self.main.cursor < live.TAIL // 4 and not self.following:
            self.feed.whole = True  # so that it is asked for once
            self.dashboard.soon(self._load_older)
        with self.dashboard.reporting():
            self._describe(from_top=True)

    def _describe(self, *, from_top: bool) -> None:
        self.selected.show(self.feed.detail(self.store, self.main.key), from_top=from_top)
        self._label()
        self.dashboard.frame.show_footer()

    def _label(self) -> None:
        self.set_class(
            bool(self.deck.problem) or not (self.main.keys or self.feed.filtered), "-bare"
        )
        state: Line = [("following", "good")]
        if not self.following:
            new = self.feed.rows_after(self._seen)
            state = [("paused" + f", {new:,} new" * bool(new), "warn")]
        session = self._sessions.get(self.feed.session or 0)
        only = f"  {session.agent} session {session.name[:8]}" if session else ""
        title: Line = [("Activity", ""), (only, "match")]
        legend: Line = [("○ awaits extraction  ", "dim")]
        self.main.label(title, [*legend, *state] if self.main.keys else [])
        self.sessions.label([("Sessions", "")])
        self.selected.label([(self.selected.document.title or "Selected", "")])

    async def _load(self, wanted: Feed, entry: int | None = None) -> None:
        """Read another stretch of the feed in the worker, and stay on the row that was in view."""
        if await self.dashboard.search(wanted.extend) is not None:
            self.feed = wanted.extend(self.store)
            self._show(on=wanted.row_of(entry or self.main.key or 0))

    async def _load_older(self) -> None:
        at_top = self.main.cursor == 0
        await self._load(Feed(self.feed.words, self.feed.session, whole=True))
        if at_top:
            self.main.do_top()

    async def go_to(self, entry: int) -> None:
        self.following, self._seen = False, self.feed.keys[-1] if self.feed.keys else 0
        await self._close_filter()
        if self.feed.filtered or self.feed.row_of(entry) is None:
            await self._load(Feed(whole=True), entry)
        else:
            self._show(on=self.feed.row_of(entry))
        if self.feed.row_of(entry) is None:
            raise MemdeckError("The feed no longer reaches back to that.", "")

    async def show_session(self, session: int | None) -> None:
        self.following = True
        await self._load(Feed(self.feed.words, session))
        self.sessions.repaint()
        self.leave_pane()

    async def search_changed(self) -> None:
        words = self.box.value if self.box else ""
        if words != self.feed.words:
            self.following = True
            await self._load(Feed(words, self.feed.session))

    def hints(self) -> list[str]:
        if not self.main.keys and not self.feed.filtered:
            return ["new=remember", "wire", "model", "demo", "project", "quit"]
        if self.is_on(self.sessions) or isinstance(self.screen.focused, Card):
            return ["open", "back", "next_pane"]
        subject = self.feed.subject(self.store, self.main.key)
        curating = ["edit", "archive", "pin"] if subject and subject.active else ["restore"]
        follow = ["follow"] * (not self.following) + ["back"] * self.feed.filtered
        return [
            *follow,
            "open",
            *(curating if subject else []),
            "search",
            "new",
            "consolidate",
            "undo",
        ]

    @property
    def has_rows(self) -> bool:
        return True  # enter on the welcome previews the wiring

    def targets(self) -> list[int]:
        if subject := self.feed.subject(self.store, self.main.key):
            return [subject.id]
        if self.selected.document.links:
            raise MemdeckError("This row names several memories.", "Open it to choose among them.")
        raise MemdeckError("This row is not about a memory.", "Select one that is.")

    async def do_search(self) -> None:
        from .search_line import SearchLine

        if self.box is None:
            line = SearchLine("filter by any words, such as: shell failed")
            await self.mount(line, before=0)
            self.box = line.box
        self.focus_on(self.box)

    async def _close_filter(self) -> None:
        if self.box is not None:
            self.box = None
            await self.remove_children("SearchLine")

    def do_follow(self) -> None:
        if self.following:
            self.dashboard.say("Already following. Moving up pauses the feed.")
        self.main.do_bottom()

    async def do_open(self) -> None:
        document = self.selected.document
        if isinstance(card := self.screen.focused, Card):
            await self.dashboard.perform(card.action)
        elif self.is_on(self.sessions):
            chosen = self.sessions.key
            await self.show_session(None if chosen == self.feed.session else chosen)
        elif not self.main.keys:
            if self.feed.filtered or not welcome.needs_wiring(self.dashboard.deck.store):
                raise MemdeckError("No event is selected.", "")
            await self.dashboard.perform("wire")
        elif document.links:
            await self.dashboard.open_memories(document.links)
        else:
            self.zoom(self.selected)

    async def do_back(self) -> None:
        if self.leave_pane():
            return
        if await self.dashboard.go_back():
            return
        await self._close_filter()
        if self.feed.filtered:
            self.following = True
            await self._load(Feed())
            self.sessions.repaint()

    async def do_new(self) -> None:
        for entry in self.feed.run(self.store, self.main.key or 0)[-1:]:
            if entry.kind != feed.ANNOUNCE and not self.following:
                await self.dashboard.open_form(Form(text=entry.text, source=entry.id))
                return
        await super().do_new()

    def do_copy(self) -> None:
        if self.main.key is None:
            raise MemdeckError("No event is selected.", "")
        for entry in self.feed.run(self.store, self.main.key or 0)[-1:]:
            subject = self.feed.subject(self.store, self.main.key)
            self.copy(subject.text if subject else f"{entry.text}\n{entry.output}".strip())
