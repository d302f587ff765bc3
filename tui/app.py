"""The dashboard's shell: header, footer, pages, and the way from a key to an action."""

from __future__ import annotations

import asyncio
import gc
import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from ..store import journal
from ..store.database import Store, explain
from ..store.journal import Logged
from ..views import actions, chrome
from ..views.actions import ACTIONS, BY_KEY, LIVE, MEMORIES
from ..views.deck import Deck
from ..views.form import Form
from ..views.styled import Line
from .bar import Bar
from .live import LivePage
from .page import Page
from .paint import THEME
from .watcher import Watcher

T = TypeVar("T")
_POLL = 0.5
_POLLS_PER_TICK = 10
_MESSAGE_FOR = 8.0
_TEXT_BOXES = ("Input", "TextArea")


class Dashboard(App[str], inherit_bindings=False):
    """Keys are dispatched here, one at a time, so that a burst of them acts as if typed slowly."""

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
        self.page: Page = LivePage()
        self.pages: dict[str, Page] = {LIVE: self.page}
        self.header, self.warning, self.footer = Bar("header"), Bar("warning"), Bar("footer")
        self._came_from: str | None = None
        self._drafts: dict[str, Form] = {}
        self._message: Line = []
        self._searches = 0
        self._polls = 0
        self._watcher: Watcher | None = None

    @property
    def home(self) -> Screen[Any]:
        """The screen under every dialog."""
        return self.screen_stack[0]

    def compose(self) -> ComposeResult:
        yield from (self.header, self.warning, self.page, self.footer)

    async def on_mount(self) -> None:
        self._fit()
        self.page.focus_on(self.page.main)
        await self.refresh_all()
        self.set_interval(_POLL, self._poll)
        self.call_after_refresh(self._started)

    def _started(self) -> None:
        gc.freeze()  # start-up makes many objects and little garbage
        gc.enable()

    def on_unmount(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self.deck.close()

    # Keeping up with the store.

    def _poll(self) -> None:
        self._polls += 1
        if self.deck.folder != (self._watcher and self._watcher.folder):
            if self._watcher:
                self._watcher.stop()
            folder = self.deck.folder
            self._watcher = Watcher(folder, self._hint) if folder else None
        if self.deck.poll():
            self.soon(self.refresh_all)
        elif self._polls % _POLLS_PER_TICK == 0:
            with self.reporting():
                self.page.tick()
                self._show_header()

    def _hint(self) -> None:
        self.post_message(self.StoreChanged())

    async def on_dashboard_store_changed(self) -> None:
        if self.deck.poll():
            await self.refresh_all()

    async def refresh_all(self) -> None:
        self.deck.poll()
        try:
            await self.page.reload()
            self._show_header()
        except Exception as error:
            self.deck.fail(error)
            await self.page.reload()
            self._show_header()
        self.show_footer()

    async def work(self, job: Callable[[Store], T]) -> T:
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
            self.say([(f"{problem.cause} ", "bad"), (problem.remedy, "")])

    # Keys and clicks.

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        box = self.screen.focused
        typing = type(box).__name__ in _TEXT_BOXES
        if not (typing and event.is_printable):
            key = event.character if event.is_printable and event.key != "space" else event.key
            with self.reporting():
                if await self._press(str(key), typing):
                    return
        if typing and box is not None:
            await self._type(box, event)

    async def _type(self, box: Widget, event: events.Key) -> None:
        """Give a text box its key now, rather than through its queue and ours."""
        binding = self.screen.active_bindings.get(event.key) if not event.is_printable else None
        if binding is not None and binding.node is box:
            await box.run_action(binding.binding.action)
        else:
            event.stop()
            await box._on_key(event)

    async def _press(self, key: str, typing: bool) -> bool:
        if key == "ctrl+q" or (key == "ctrl+c" and not typing):
            self.exit()
            return True
        if self.screen is not self.home:
            return bool(await self.screen.press(key))  # type: ignore[attr-defined]
        if typing and key in ("enter", "escape", "tab", "down", "up", "pagedown", "pageup"):
            await self.page.search_changed()
            if key in ("enter", "escape", "tab"):
                self.page.focus_on(self.page.main)
            else:
                getattr(self.page.main, f"do_{BY_KEY[key].id}")()
            self.show_footer()
        elif key in BY_KEY and (not typing or key in ("f1", "ctrl+p")):
            await self.perform(BY_KEY[key].id)
        else:
            return False
        return True

    async def perform(self, name: str) -> None:
        self.say([])
        if why := actions.unavailable(ACTIONS[name], str(self.page.id)):
            self.say(f"{ACTIONS[name].help}: {why}.")
            return
        if name.startswith("show_"):
            await self.show_page(name.removeprefix("show_"))
            return
        handler = self._handler(f"do_{name}")
        if inspect.isawaitable(result := handler()):
            await result
        self.show_footer()

    def _handler(self, method: str) -> Any:
        for owner in (self.home.focused, self.page, self.page.main, self):
            if hasattr(owner, method):
                return getattr(owner, method)
        from .menus import Menus

        return getattr(Menus(self), method)

    def on_bar_clicked(self, event: Bar.Clicked) -> None:
        self.soon(lambda: self.perform(event.action))

    def on_paged_list_opened(self) -> None:
        self.soon(lambda: self.perform("open"))

    def on_descendant_focus(self) -> None:
        self.show_footer()

    def on_input_changed(self) -> None:
        async def search() -> None:
            with self.reporting():
                await self.page.search_changed()

        if self.screen is self.home:
            self.run_worker(search())

    # Pages.

    async def show_page(self, name: str, *, returning: bool = False) -> Page:
        """Pages are built on their first visit. With `returning`, esc there comes back here."""
        self._came_from = self.page.id if returning and name != self.page.id else None
        if name not in self.pages:
            from .memories import MemoriesPage

            self.pages[name] = {MEMORIES: MemoriesPage}[name]()
            await self.home.mount(self.pages[name], before=self.footer)
        self.page = self.pages[name]
        for page in self.pages.values():
            page.display = page is self.page
        self.page.leave_pane()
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
        await self.home.mount(self.page, before=self.footer)
        await self.show_page(name)

    async def open_form(self, form: Form, *, submit: bool = False) -> None:
        from .editor import Editor

        kept = self._drafts.pop(form.title, None)
        editor = Editor(form if submit or kept is None else kept)
        await self.push_screen(editor)
        if submit:
            await editor.submit()

    def keep_draft(self, form: Form) -> None:
        if form.touched:
            self._drafts[form.title] = form
            self.say("Not saved. The draft is there when you open it again.")

    # Actions that belong to no page.

    async def do_undo(self) -> None:
        await self.replay(self.deck.undo)

    async def do_redo(self) -> None:
        await self.replay(journal.redo)

    async def replay(self, job: Callable[[Store], Logged]) -> None:
        step = await self.work(job)
        await self.page.changed(self.deck.subject_of(step))
        self.say(f"{'Undid' if step.undone else 'Redid'}: {step.summary}")

    async def do_archived(self) -> None:
        page: Any = await self.show_page(MEMORIES)
        await page.look_for("is:archived ")

    def do_demo(self) -> None:
        if self.is_demo:
            self.say("This is the demo.")
        else:
            self.exit("demo")

    def do_quit(self) -> None:
        self.exit()

    # Header and footer.

    @property
    def narrow(self) -> bool:
        return self.size.width < chrome.WIDE

    def on_resize(self) -> None:
        self.call_later(self._resized)

    def _resized(self) -> None:
        self._fit()
        with self.reporting():
            self._show_header()

    def _fit(self) -> None:
        self.home.set_class(self.narrow, "-narrow")
        self.home.set_class(self.size.height < chrome.TALL, "-short")
        self.home.set_class(chrome.too_small(*self.size) != "", "-tiny")

    def _show_header(self) -> None:
        warning = chrome.too_small(*self.size) or self.deck.warning()
        self.warning.show([([(warning, "")], "")])
        self.warning.display = bool(warning)
        left = chrome.tabs(self.deck.name + " (demo)" * self.is_demo, str(self.page.id))
        self.header.show(left, self.deck.vitals(brief=self.size.width < 70))

    def hints(self) -> list[str]:
        return ["project", "demo", "quit"] if self.deck.problem else self.page.hints()

    def show_footer(self) -> None:
        if self._message:
            self.footer.show([(self._message, "")], chrome.hints(["help"]))
        elif type(self.home.focused).__name__ in _TEXT_BOXES:
            self.footer.show(chrome.TYPING_HINTS, chrome.TYPING_HELP)
        else:
            with self.reporting():
                always = ["help"] if self.narrow else ["help", "palette"]
                self.footer.show(chrome.hints(self.hints()), chrome.hints(always))

    def say(self, message: str | Line) -> None:
        """Put a message in the footer, until the next key or for a few seconds."""
        line: Line = [(message, "")] if isinstance(message, str) else message
        self._message = line
        if line:
            self.set_timer(_MESSAGE_FOR, lambda: self._expire(line))
            self.show_footer()

    def _expire(self, message: Line) -> None:
        if self._message is message:
            self._message = []
            self.show_footer()

    def report(self, summary: str, step: int | None) -> None:
        self.deck.took(step)
        undo: Line = [(actions.key("undo"), "key"), (" to undo", "dim")] if step else []
        self.say([(f"{summary}. ", "good" if step else ""), *undo])
