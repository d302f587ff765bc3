"""Dialogs: picking from a list, and reading before confirming."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from ..views.actions import BY_KEY
from ..views.choices import COLUMNS, Choice
from ..views.styled import Document, Line, Row
from .paged_list import PagedList
from .paint import content
from .pane import DocumentPane
from .search_line import SearchLine

if TYPE_CHECKING:
    from .app import Dashboard


def hint(*pairs: tuple[str, str]) -> Line:
    line: Line = []
    for key, label in pairs:
        line += [("  " * bool(line) + key, "key"), (f" {label}", "dim")]
    return line


class Dialog(ModalScreen[None], inherit_bindings=False):
    @property
    def dashboard(self) -> Dashboard:
        return cast("Dashboard", self.app)

    async def press(self, key: str) -> bool:
        """Handle a key. False leaves it to the focused text box."""
        raise NotImplementedError

    def close(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            await self.press("escape")


class Picker(Dialog):
    def __init__(
        self,
        title: str,
        choices: Callable[[str], list[Choice]],
        chosen: Callable[[Choice], Awaitable[None]],
    ) -> None:
        super().__init__()
        self._title = title
        self._choose_from = choices
        self._chosen = chosen
        self._typed: str | None = None
        self.choices: list[Choice] = []
        self.line = SearchLine("type to filter", prompt="›")
        self.list = PagedList("choices", COLUMNS, self._rows)
        self.list.can_focus = False
        self.list.empty = Document().say("Nothing matches.", "dim")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = content([(self._title, "")])
            frame.border_subtitle = content(hint(("enter", "choose"), ("esc", "close")))
            yield self.line
            yield self.list

    def on_mount(self) -> None:
        self.set_focus(self.line.box)
        self._filter()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._filter()

    async def on_paged_list_opened(self, event: PagedList.Opened) -> None:
        event.stop()
        self.dashboard.soon(lambda: self.press("enter"))

    def _rows(self, keys: Sequence[int]) -> list[Row]:
        return [self.choices[key].row for key in keys]

    def _filter(self) -> None:
        if self._typed != self.line.box.value:
            self._typed = self.line.box.value
            with self.dashboard.reporting():
                self.choices = self._choose_from(self._typed)
            self.list.show(range(len(self.choices)), at=0)

    async def press(self, key: str) -> bool:
        self._filter()
        moves = {"down": "down", "up": "up", "pagedown": "page_down", "pageup": "page_up"}
        if key in moves:
            getattr(self.list, f"do_{moves[key]}")()
        elif key == "escape":
            self.close()
        elif key == "enter" and self.list.key is not None:
            self.close()
            await self._chosen(self.choices[self.list.key])
        return key in (*moves, "escape", "enter", "tab", "shift+tab")


class Preview(Dialog):
    """A document to read. With `confirm`, enter then does what it describes."""

    def __init__(
        self, document: Document, confirm: tuple[str, Callable[[], Awaitable[None]]] | None = None
    ) -> None:
        super().__init__()
        self._confirm = confirm
        self.pane = DocumentPane("preview")
        self.pane.add_class("dialog")
        self.pane.show(document)
        keys = [("enter", confirm[0]), ("esc", "cancel")] if confirm else [("esc", "close")]
        self.pane.label([(document.title, "")], hint(*keys))

    def compose(self) -> ComposeResult:
        yield self.pane

    async def press(self, key: str) -> bool:
        if key in ("escape", "enter", "q"):
            self.close()
            if key == "enter" and self._confirm:
                await self._confirm[1]()
        elif key in BY_KEY and (move := getattr(self.pane, f"do_{BY_KEY[key].id}", None)):
            move()
        return True
