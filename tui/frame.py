"""What surrounds the page: the header, a warning line, and the footer with its messages."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from textual.widgets import Static

from ..views import chrome
from ..views.styled import Line
from .bar import Bar
from .keyboard import is_text_box
from .paint import content

if TYPE_CHECKING:
    from .app import Dashboard

_MESSAGE_FOR = 8.0
_PATIENCE = 0.4
_WORKING: Line = [("Working…", "accent")]
_BESIDE_A_MESSAGE = len("   ? help ")


class Frame:
    def __init__(self, app: Dashboard) -> None:
        self.app = app
        self.header, self.warning, self.footer = Bar("header"), Bar("warning"), Bar("footer")
        self.notice = Static(id="notice")
        """Covers the footer with a message that needs more than one line."""
        self.message: Line = []

    def fit(self) -> None:
        """Tell the stylesheet which layout the terminal has room for."""
        home, size = self.app.home, self.app.size
        wanted = {
            "-narrow": self.app.narrow,
            "-short": self.app.short,
            "-tiny": bool(chrome.too_small(*size)),
        }
        for name, applies in wanted.items():
            home.set_class(applies, name)

    def show_header(self) -> None:
        app = self.app
        warning = chrome.too_small(*app.size) or app.deck.warning()
        self.warning.show([([(warning, "")], "")])
        self.warning.display = bool(warning)
        name = chrome.project_name(app.deck.name) + " (demo)" * app.is_demo
        screen, badges = str(app.page.id), app.deck.badges()
        vitals = app.deck.vitals(brief=app.size.width < 70)
        tabs = chrome.tabs(name, screen, badges, narrow=app.narrow)
        if chrome.width([*tabs, *vitals]) > app.size.width:
            tabs = chrome.tabs(name, screen, badges, narrow=True)
        if chrome.width([*tabs, *vitals]) > app.size.width:
            vitals = vitals[:1]
        self.header.show(tabs, vitals)

    def show_footer(self) -> None:
        app = self.app
        if not app.screen_stack:  # the app is closing
            return
        message = content(self.message)
        self.notice.display = message.cell_length > app.size.width - _BESIDE_A_MESSAGE
        if self.notice.display:
            self.notice.update(message)
        if self.message:
            self.footer.show([(self.message, "")], chrome.hints(["help"]))
        elif is_text_box(app.home.focused):
            completes = bool(app.page.box and app.page.box.suggester)
            self.footer.show(chrome.typing_hints(completes=completes), chrome.TYPING_HELP)
        else:
            with app.reporting():
                always = ["help"] if app.narrow else ["help", "palette"]
                self.footer.show(chrome.hints(app.hints()), chrome.hints(always))

    def say(self, message: Line) -> None:
        """Put a message in the footer, until the next action or for a few seconds."""
        self.message = message
        self.app.set_timer(_MESSAGE_FOR, lambda: self._expire(message))
        self.show_footer()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Say so if the block takes long, since keys wait for it."""

        def show() -> None:
            self.message = _WORKING
            self.show_footer()

        timer = asyncio.get_running_loop().call_later(_PATIENCE, show)
        try:
            yield
        finally:
            timer.cancel()
            self._expire(_WORKING)

    def _expire(self, message: Line) -> None:
        if self.message is message:
            self.message = []
            self.show_footer()
