"""The line above a list in which one types to search it."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.suggester import Suggester
from textual.widgets import Input, Static

from ..store.search import LONGEST_QUERY
from ..views.styled import Line
from .paint import content


class SearchLine(Horizontal):
    def __init__(
        self, placeholder: str, suggester: Suggester | None = None, prompt: str = "/"
    ) -> None:
        super().__init__()
        self.box = Input(
            placeholder=placeholder,
            suggester=suggester,
            compact=True,
            select_on_focus=False,
            max_length=LONGEST_QUERY,
        )
        self.box.cursor_blink = False
        self._prompt = prompt
        self._summary = Static(classes="summary")
        self._told: Line = []

    def compose(self) -> ComposeResult:
        yield Static(content([(self._prompt, "key")]), classes="prompt")
        yield self.box
        yield self._summary

    def set(self, text: str) -> None:
        with self.box.prevent(Input.Changed):
            self.box.value = text
        self.box.cursor_position = len(text)

    def tell(self, summary: Line) -> None:
        if summary != self._told:
            self._told = summary
            self._summary.update(content(summary))
