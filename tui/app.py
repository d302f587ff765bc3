"""The dashboard's shell: it holds the pages, and hands each action to its owner."""

from __future__ import annotations

import asyncio
import gc
import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.message import Message
from textual.screen import Screen
from textual.worker import Worker

from ..store.database import Store, explain
from ..views import actions, chrome
from ..views.actions import ACTIONS, LIVE, MEMORIES
from ..views.deck import Deck
from ..views.form import Form
from ..views.indexer import Indexer
from ..views.styled import Line
from . import keyboard
from .bar import Bar
from .frame import Frame
from .live import LivePage
from .page import Page
from .paint import THEME
from .pane import Pane
from .watcher import Follower

T = TypeVar("T")


class Dashboard(App[str], inherit_bindings=False):
    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None

    class StoreChanged(Message):
        pass

    def __init__(self, directory: str, *, is_demo: bool = False) -> None:
        super().__init__()
        self.register_theme(THEME)
        self.theme = THEME.name
        self.title = "memdeck"
        self.animation_level = "none"
        self.is_demo = is_demo
        self.deck = Deck.open(directory)
        self.indexer = Indexer()
        self.page: Page = LivePage()
        self.pages: dict[str, Page] = {LIVE: self.page}
        self.frame = Frame(self)
        self._came_from: str | None = None
        self._drafts: dict[tuple[str, str], Form] = {}
        self._searches = 0
        self._typed: Worker[None] | None = None
        self._follower = Follower(self)

    @property
    def home(self) -> Screen[Any]:
        """The screen under every dialog."""
        return self.screen_stack[0]

    def compose(self) -> ComposeResult:
        frame = self.frame
        yield from (frame.header, frame.warning, self.page, frame.footer, frame.notice)

    async def on_mount(self) -> None:
        self.frame.fit()
        self.page.focus_on(self.page.main)
        await self.refresh_all()
        self._follower.start()
        self.call_after_refresh(self._started)

    def _started(self) -> None:
        gc.freeze()  # start-up makes many objects and little garbage
        gc.enable()

    def on_unmount(self) -> None:
        self._follower.stop()
        self.indexer.stop()
        self.deck.close()

    # Keeping up with the store.

    async def on_dashboard_store_changed(self) -> None:
        with self.reporting():
            if self.deck.poll():
                await self.refresh_all()

    def tick(self) -> None:
        """Redraw what changes with time alone."""
        with self.reporting():
            self.page.tick()
            self.frame.show_header()

    async def refresh_all(self) -> None:
        self.deck.poll()
        try:
            await self.page.reload()
            self.frame.show_header()
        except Exception as error:
            self.deck.fail(error)
            await self.page.reload()
            self.frame.show_header()
        self.frame.show_footer()

    async def work(self, job: Callable[[Store], T]) -> T:
        with self.frame.waiting():
            return await asyncio.wrap_future(self.deck.work(job))

    async def search(self, job: Callable[[Store], T]) -> T | None:
        """The result of a read in the worker, or None if a newer one has taken its place."""
        self._searches += 1
        mine = self._searches
        self.deck.interrupt_search()
        try:
            found = await asyncio.wrap_future(self.deck.search(job))
        except Exception:
            if mine == self._searches:
                raise
            return None
        return found if mine == self._searches else None

    def soon(self, job: Callable[[], Awaitable[object]]) -> None:
        """Run something between two keys."""

        async def run() -> None:
            with self.reporting():
                await job()

        self.call_later(run)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a failure in the footer. The window stays up whatever happens to the store."""
        try:
            yield
        except Exception as error:
            problem = explain(error)
            self.frame.say([(f"{problem.cause} ", "bad"), (problem.remedy, "")])

    # Keys and clicks.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.app_focus = True
            with self.reporting():
                await keyboard.dispatch(self, event)
        elif isinstance(event, events.Paste) and not event.is_forwarded:
            with self.reporting():
                await keyboard.paste(self, event.text)
        else:
            await super().on_event(event)

    async def perform(self, name: str) -> None:
        await self.finish_search()
        self.frame.message = []
        if why := actions.unavailable(ACTIONS[name], str(self.page.id), in_browser=self.is_web):
            self.say(f"{ACTIONS[name].help}: {why}.")
            return
        if self.deck.problem and ACTIONS[name].needs_store:
            raise self.deck.problem
        if name in actions.ON_A_ROW and not self.page.has_rows:
            self.say("Nothing is selected: the list is empty.")
            return
        if name.startswith("show_"):
            await self.show_page(name.removeprefix("show_"))
            return
        await self._call(self.handler(name))

    async def _call(self, handler: Callable[..., object], *arguments: int) -> None:
        if inspect.isawaitable(result := handler(*arguments)):
            await result
        self.frame.show_footer()

    def handler(self, action: str) -> Any:
        method = f"do_{action}"
        for owner in (self.home.focused, self.page, self.page.main, self):
            if hasattr(owner, method):
                return getattr(owner, method)
        from .commands import Commands

        return getattr(Commands(self), method)

    def on_bar_clicked(self, event: Bar.Clicked) -> None:
        self.soon(lambda: self.perform(event.action))

    def on_paged_list_opened(self) -> None:
        self.soon(lambda: self.perform("open"))

    def on_pane_tab_clicked(self, event: Pane.TabClicked) -> None:
        self.soon(lambda: self._call(self.handler("next_tab"), event.by))

    def on_descendant_focus(self) -> None:
        self.frame.show_footer()

    def search_while_typing(self) -> None:
        """Search for what the page's box now holds, without keeping the next letter waiting."""
        self._typed = self.run_worker(self._search_page)

    async def _search_page(self) -> None:
        with self.reporting():
            await self.page.search_changed()

    async def finish_search(self) -> None:
        """Wait until the list shows what was typed. Earlier searches give way to the last."""
        if self._typed is not None:
            await self._typed.wait()

    # Pages.

    async def show_page(self, name: str, *, returning: bool = False) -> Page:
        """Pages are built on their first visit. With `returning`, esc there comes back here."""
        self._came_from = self.page.id if returning and name != self.page.id else None
        if name not in self.pages:
            self.pages[name] = getattr(
                import_module(f".{name}", __package__), f"{name.title()}Page"
            )()
            await self.home.mount(self.pages[name], before=self.frame.footer)
        self.page = self.pages[name]
        for page in self.pages.values():
            page.display = page is self.page
        self.page.leave_pane()
        self.page.entered()
        await self.refresh_all()
        return self.page

    async def go_back(self) -> bool:
        """Return to the page from which this one was opened, if it was."""
        if self._came_from is None:
            return False
        await self.show_page(self._came_from)
        return True

    async def open_memories(self, ids: Sequence[int]) -> None:
        page: Any = await self.show_page(MEMORIES, returning=True)
        await page.open_ids(ids)

    async def open_entry(self, entry: int) -> None:
        page: Any = await self.show_page(LIVE, returning=True)
        await page.go_to(entry)

    async def open_session(self, session: int) -> None:
        page: Any = await self.show_page(LIVE)
        await page.show_session(session)

    async def switch_project(self, directory: str) -> None:
        self.deck.close()
        self.deck = Deck(directory)
        self._drafts.clear()
        name, old = str(self.page.id), list(self.pages.values())
        await self.home.remove_children(old)
        self.page = LivePage()
        self.pages = {LIVE: self.page}
        await self.home.mount(self.page, before=self.frame.footer)
        await self.show_page(name)

    async def open_form(self, form: Form, *, submit: bool = False) -> None:
        from .editor import Editor

        kept = self._drafts.pop(form.origin, None)
        editor = Editor(form if submit or kept is None else kept)
        await self.push_screen(editor)
        if submit:
            await editor.submit()

    def keep_draft(self, form: Form) -> None:
        if form.touched:
            self._drafts[form.origin] = form
            self.say("Not saved. The draft is there when you open it again.")

    def do_quit(self) -> None:
        self.exit()

    # Header and footer.

    @property
    def narrow(self) -> bool:
        return self.size.width < chrome.WIDE

    @property
    def short(self) -> bool:
        return self.size.height < chrome.TALL

    def on_resize(self) -> None:
        self.call_later(self._resized)

    def _resized(self) -> None:
        self.frame.fit()
        if self.home.focused is None:  # its pane had no room at the last size
            self.page.refocus()
        self.tick()
        self.frame.show_footer()

    def hints(self) -> list[str]:
        hints = ["project", "demo", "quit"] if self.deck.problem else self.page.hints()
        return actions.for_browser(hints) if self.is_web else hints

    def say(self, message: str) -> None:
        self.frame.say([(message, "")])

    def report(self, summary: str, step: int | None) -> None:
        self.deck.took(step)
        undo: Line = [(actions.key("undo"), "key"), (" to undo", "dim")] if step else []
        self.frame.say([(f"{summary}. ", "good" if step else ""), *undo])
