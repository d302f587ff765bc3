"""What surrounds the page: the header, a warning line, and the footer with its messages."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..views import chrome
from ..views.styled import Line
from .bar import Bar
from .keyboard import is_text_box

if TYPE_CHECKING:
    from .app import Dashboard

_MESSAGE_FOR = 8.0


class Frame:
    def __init__(self, app: Dashboard) -> None:
        self.app = app
        self.header, self.warning, self.footer = Bar("header"), Bar("warning"), Bar("footer")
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
        name = app.deck.name + " (demo)" * app.is_demo
        self.header.show(
            chrome.tabs(name, str(app.page.id), app.deck.badges(), narrow=app.narrow),
            app.deck.vitals(brief=app.size.width < 70),
        )

    def show_footer(self) -> None:
        app = self.app
        if not app.screen_stack:  # the app is closing
            return
        if self.message:
            self.footer.show([(self.message, "")], chrome.hints(["help"]))
        elif is_text_box(app.home.focused):
            self.footer.show(chrome.TYPING_HINTS, chrome.TYPING_HELP)
        else:
            with app.reporting():
                always = ["help"] if app.narrow else ["help", "palette"]
                self.footer.show(chrome.hints(app.hints()), chrome.hints(always))

    def say(self, message: Line) -> None:
        """Put a message in the footer, until the next action or for a few seconds."""
        self.message = message
        self.app.set_timer(_MESSAGE_FOR, lambda: self._expire(message))
        self.show_footer()

    def _expire(self, message: Line) -> None:
        if self.message is message:
            self.message = []
            self.show_footer()
