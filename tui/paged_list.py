"""The one list widget. It draws only the rows in view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.geometry import Offset, Size
from textual.message import Message
from textual.strip import Strip

from memdeck.views.core.styled import Column
from memdeck.views.core.widgets import Fetch, ListPane

from .paint import content, lay_out
from .pane import Pane

_MOST_STRIPS = 512


class PagedList(ListPane, Pane):
    COMPONENT_CLASSES = {"list--cursor"}  # noqa: RUF012  (Textual's own declaration)

    @dataclass
    class Clicked(Message):
        """The row that has this key was clicked."""

        listed: PagedList
        key: int
        click: events.Click
        is_double: bool

    def __init__(
        self,
        id: str,
        columns: Sequence[Column],
        fetch: Fetch,
        moved: Callable[[], None] | None = None,
    ) -> None:
        Pane.__init__(self, id)
        ListPane.__init__(self, columns, fetch, moved)
        self._strips: dict[tuple[int, bool], Strip] = {}
        self._empty_lines: list[Content] | None = None
        self._clicked: tuple[int, Offset] | None = None

    @property
    def top(self) -> int:
        return self.scroll_offset.y

    def draw_from(self, top: int) -> None:
        if top != self.top:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()

    def repaint(self) -> None:
        super().repaint()
        # Assigning the size would lay the whole screen out, and draw the scrollbar a frame later.
        self.set_reactive(PagedList.virtual_size, Size(0, len(self.keys)))
        if self.size.height:
            self._refresh_scrollbars()
        if self.show_vertical_scrollbar:
            self.vertical_scrollbar.window_virtual_size = len(self.keys)
        self._restyle()

    def on_resize(self) -> None:
        self.reveal(self.top)
        self._restyle()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def _restyle(self) -> None:
        self._strips.clear()
        self._empty_lines = None
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y + self.scroll_offset.y < len(self.keys):
            key = self.keys[offset.y + self.top]
            # The first of two clicks may have been on a dialog that has closed since.
            is_double = event.chain == 2 and self._clicked == (key, event.screen_offset)
            self._clicked = (key, event.screen_offset)
            self.post_message(self.Clicked(self, key, event, is_double))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.vertical_scrollbar.position = new_value  # Textual moves it only while it is shown
        self.scrolled(round(new_value))

    def render_line(self, y: int) -> Strip:
        if not self.keys:
            return self._render_empty(y)
        at = y + self.scroll_offset.y
        if at >= len(self.keys):
            return self.strip(Content(""))
        current = at == self.cursor and (self.has_focus or not self.cursor_needs_focus)
        if (at, current) not in self._strips:
            if len(self._strips) >= _MOST_STRIPS:
                self._strips.clear()
            base = self.get_visual_style("list--cursor") if current else None
            self._strips[at, current] = self.strip(self._line(at, current), base)
        return self._strips[at, current]

    def _line(self, at: int, current: bool) -> Content:
        pieces = [content([("› " if current else "  ", "key")])]
        for column, size, line in self.cells(at, self.room.width):
            cell = content(line)
            fitted = (
                cell.right(size) if column.right else cell.truncate(size, ellipsis=True, pad=True)
            )
            pieces += [fitted, Content(" ")]
        return Content("").join(pieces)

    def _render_empty(self, y: int) -> Strip:
        if self._empty_lines is None:
            lines = [line.rstrip() for line in lay_out(self.empty, min(70, self.room.width - 4))]
            widest = max((line.cell_length for line in lines), default=0)
            above = [Content("")] * max(0, (self.room.height - len(lines)) * 2 // 5)
            self._empty_lines = above + [
                line.pad_left((self.room.width - widest) // 2) for line in lines
            ]
        return self.strip(self._empty_lines[y] if y < len(self._empty_lines) else Content(""))
