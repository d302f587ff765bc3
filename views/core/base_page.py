"""The part of a page that needs no store: its panes, the focus, the zoom and the search box."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import TypeVar

from memdeck.text.escape import one_line

from . import chrome
from .actions import Handlers
from .layout import Split, down, fixed
from .styled import Column
from .toolkit import Toolkit
from .widgets import Caption, Card, Complete, DocumentPane, Fetch, ListPane, Pane, Part, SearchLine

P = TypeVar("P", bound=Part)


class BasePage:
    """A page as the shell sees it. A screen derives from `Page`, which adds the shell."""

    main: ListPane
    """The page's main list."""
    search_hint = "Search"
    """What its search does. The desktop window shows this while the page has no search box."""
    letters_search = False
    """Whether a letter that is no key here starts a search."""
    compact = False
    """Whether it is laid out for the compact desktop window."""

    def __init__(self, toolkit: Toolkit, id: str) -> None:
        self.toolkit, self.id = toolkit, id
        self.parts: list[Part] = []
        self.box: SearchLine | None = None
        self.zoomed: Pane | None = None
        self._unzoomed: Sequence[Pane] = ()
        """The panes that were shown when the zoom began."""

    # Every screen defines these.

    def layout(self) -> Split:
        """The panes to show now. This is called often, so it must not read the store."""
        raise NotImplementedError

    async def reload(self) -> None:
        """Bring the page up to date with the store. The cursor and the marks stay."""
        raise NotImplementedError

    def hints(self) -> list[str]:
        """The actions that the footer names, the most useful first."""
        raise NotImplementedError

    def handlers(self) -> Handlers:
        """The actions that this page handles. A screen adds its own to the table of its base."""
        focused = self.toolkit.focused_part
        pane = focused if isinstance(focused, Pane) else self.main
        return {
            **pane.moves(),
            "next_pane": self.do_next_pane,
            "previous_pane": self.do_previous_pane,
            "zoom": self.do_zoom,
            "search": self.do_search,
        }

    # A screen may override these.

    @property
    def has_rows(self) -> bool:
        """Whether the actions that need a selected row have something to act on."""
        return bool(self.main.keys) or not self.is_on(self.main)

    @property
    def chosen(self) -> Sequence[Hashable]:
        """Identifies what a key would change now. See `views/shell/selection.py`."""
        return [] if self.main.key is None else [self.main.key]

    @property
    def tab_number(self) -> int:
        """Which of its tabs is shown, counting from 0."""
        return 0

    def has_followed(self, before: Sequence[Hashable]) -> bool:
        """Whether `chosen` is what the user would expect after `before`, such as a new version."""
        return not before

    def hold_still(self) -> None:
        """Called when a key was refused because the selection had moved by itself."""

    def entered(self) -> None:
        """Called when the page is shown, before it reloads."""

    def before_action(self) -> None:
        """Called before each action, unless a dialog is open."""

    async def changed(self, focus: int | None = None) -> None:
        """Called after the user has changed the store, with the memory to move to, if any."""

    def tick(self) -> None:
        """Redraw what changes with time alone."""

    def poll(self) -> None:
        """Called once a second, for what changes outside the store."""

    def close(self) -> None:
        """Stop what the page has running."""

    def switch_tab(self, by: int) -> Awaitable[None] | None:
        """Move this many tabs to the right, on a page that has tabs."""
        raise NotImplementedError

    @property
    def markable(self) -> ListPane:
        """The list whose rows are marked, on a page that has marks."""
        return self.main

    def mark_up_to(self, position: int) -> None:
        """Mark the rows of `markable` from the cursor to a position, on a page that has marks."""

    async def search_changed(self) -> None:
        """Apply what the search box holds."""

    async def press_in_box(self, key: str) -> bool:
        """Handle a key such as enter in the search box. False leaves it to the usual handling."""
        return False

    def typing_hints(self) -> list[chrome.BarItem]:
        """What the footer shows while the search box has the focus."""
        return chrome.typing_hints(completes=bool(self.box and self.box.completes))

    def pasted(self, text: str) -> str:
        """Turn pasted text into what the search box should hold."""
        return one_line(text)

    # Adding parts. Tab visits the panes in the order in which they were added.

    def add_list(
        self,
        id: str,
        columns: Sequence[Column],
        fetch: Fetch,
        moved: Callable[[], None] | None = None,
    ) -> ListPane:
        return self._add(self.toolkit.new_list(id, columns, fetch, moved))

    def add_document(self, id: str) -> DocumentPane:
        return self._add(self.toolkit.new_document(id))

    def add_card(self, action: str) -> Card:
        return self._add(self.toolkit.new_card(action))

    def add_caption(self) -> Caption:
        return self._add(self.toolkit.new_caption())

    def add_search_line(self, placeholder: str, complete: Complete | None = None) -> SearchLine:
        """Add a search line. It is shown above the layout while it is the page's `box`."""
        self.box = self._add(self.toolkit.new_search_line(placeholder, complete))
        return self.box

    def _add(self, part: P) -> P:
        self.parts.append(part)
        return part

    def arrangement(self) -> Split:
        """Everything that is shown: the zoomed pane, or else the search line and the layout."""
        if self.zoomed:
            return down(self.zoomed)
        return down(self.box and fixed(self.box, 1), self.layout())

    @property
    def panes(self) -> list[Pane]:
        return [part for part in self.parts if isinstance(part, Pane)]

    # The focus and the zoom.

    def is_on(self, part: Part) -> bool:
        """Whether a part has the focus."""
        return self.toolkit.focused_part is part

    @property
    def is_typing(self) -> bool:
        """Whether the search box has the focus."""
        return self.box is not None and self.is_on(self.box)

    def focus_on(self, part: Part) -> None:
        self.toolkit.show_page()
        self.toolkit.focus_part(part)

    def refocus(self) -> None:
        """Give the focus to the zoomed pane, or else the main list, or else the first pane."""
        self.focus_on(self.zoomed or self._first)

    @property
    def _first(self) -> Pane:
        shown = self._shown()
        return self.main if self.main in shown or not shown else shown[0]

    def _shown(self) -> list[Pane]:
        parts = self.layout().parts
        return [pane for pane in self.panes if pane in parts]

    def do_next_pane(self, by: int = 1) -> None:
        """Move the focus on, and the zoom with it."""
        panes = self._unzoomed if self.zoomed else self._shown()
        at = next((at + by for at, pane in enumerate(panes) if self.is_on(pane)), 0)
        pane = panes[at % len(panes)]
        if self.zoomed:
            self.zoom(pane)
        else:
            self.focus_on(pane)

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def do_zoom(self) -> None:
        if not self.unzoom() and isinstance(focused := self.toolkit.focused_part, Pane):
            self.zoom(focused)

    def zoom(self, pane: Pane) -> None:
        """Let one pane fill the page."""
        if not self.zoomed:
            shown = self._shown()
            self._unzoomed = [each for each in self.panes if each in shown or each is pane]
        self.zoomed = pane
        self.focus_on(pane)

    def unzoom(self) -> bool:
        """End the zoom. Returns False if there was none."""
        was, self.zoomed = self.zoomed, None
        return was is not None

    def leave_pane(self) -> bool:
        """End the zoom and focus the main list. Returns False if that changed nothing."""
        away = self.unzoom() or not self.is_on(self._first)
        self.refocus()
        return away

    def do_search(self) -> Awaitable[None] | None:
        if self.box:
            self.unzoom()
            was_typing = self.is_on(self.box)
            self.focus_on(self.box)
            if not (was_typing or self.box.value.endswith(" ")):  # After a space, typing adds more.
                self.box.select_all()
        return None
