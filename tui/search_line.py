"""The line above a list in which one types to search it."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.suggester import Suggester
from textual.widgets import Input, Static

from memdeck.store.queries.search import LONGEST_QUERY
from memdeck.views.core import widgets
from memdeck.views.core.styled import Line

from .paint import content

_WIDEST_COUNT = len("100,000 of 100,000, newest first")


class Completer(Suggester):
    def __init__(self, complete: widgets.Complete) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        return self._complete(value)


class SearchLine(Horizontal, widgets.SearchLine):
    def __init__(
        self, placeholder: str, complete: widgets.Complete | None = None, prompt: str = "/"
    ) -> None:
        super().__init__()
        self.box = Input(
            placeholder=placeholder,
            suggester=Completer(complete) if complete else None,
            compact=True,
            select_on_focus=False,
            max_length=LONGEST_QUERY,
        )
        self.box.cursor_blink = False
        self.completes = complete is not None
        self._prompt = prompt
        self._summary = Static(classes="summary")
        self._summary_text = content([])

    def compose(self) -> ComposeResult:
        yield Static(content([(self._prompt, "key")]), classes="prompt")
        yield self.box
        yield self._summary

    @property
    def value(self) -> str:
        return self.box.value

    def set(self, text: str) -> None:
        with self.box.prevent(Input.Changed):
            self.box.value = text
        self.box.cursor_position = len(text)

    def select_all(self) -> None:
        self.box.select_all()

    def show_summary(self, summary: Line) -> None:
        """A count keeps the room that it has had, since resizing the box takes two more frames."""
        text = content(summary)
        kept = min(self._summary_text.cell_length, _WIDEST_COUNT)
        text = text.pad_left(max(0, kept - text.cell_length))
        if not text.is_same(self._summary_text):
            self._summary.update(text, layout=text.cell_length != self._summary_text.cell_length)
            self._summary_text = text
