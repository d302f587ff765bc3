"""The one list widget. It holds only keys, and asks for rows a page at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from ..views.styled import Column, Document, Line, Row
from .paint import content, lay_out
from .pane import Pane

_PAGE = 32
_MOST_PAGES = 16


class PagedList(Pane):
    COMPONENT_CLASSES = {"list--cursor"}  # noqa: RUF012  (Textual's own declaration)

    class Opened(Message):
        """A row was double-clicked."""

    def __init__(
        self,
        id: str,
        columns: Sequence[Column],
        fetch: Callable[[Sequence[int]], list[Row]],
        moved: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(id)
        self.columns = columns
        self.keys: Sequence[int] = ()
        self.cursor = 0
        self.empty = Document()
        self._fetch = fetch
        self._moved = moved
        self._pages: dict[int, list[Row]] = {}
        self._strips: dict[tuple[int, bool], Strip] = {}
        self._empty_lines: list[Content] | None = None

    @property
    def key(self) -> int | None:
        return self.keys[self.cursor] if self.cursor < len(self.keys) else None

    @property
    def place(self) -> Line:
        return [(f"{self.cursor + 1:,} of {len(self.keys):,}", "dim")] if self.keys else []

    def show(self, keys: Sequence[int], *, on: int | None = None, at: int | None = None) -> None:
        """Replace the keys, with the cursor on a key or at a position, else on its own row."""
        wanted = self.key if on is None else on
        line, top = self.cursor - self.scroll_offset.y, self.scroll_offset.y
        if at is None:
            at = keys.index(wanted) if wanted is not None and wanted in keys else self.cursor
        self.keys, self.cursor = keys, max(0, min(at, len(keys) - 1))
        self.virtual_size = Size(0, len(keys))
        if self.size.height:
            self._refresh_scrollbars()
        self._reveal(self.cursor - line if top else 0)
        self.repaint()

    def repaint(self) -> None:
        self._pages.clear()
        self._restyle()

    def step(self, rows: int) -> None:
        self.move_to(self.cursor + rows, self.scroll_offset.y + (rows if abs(rows) > 1 else 0))

    def move_to(self, position: int, top: int | None = None) -> None:
        self.cursor = max(0, min(position, len(self.keys) - 1))
        self._reveal(self.scroll_offset.y if top is None else top)
        self.refresh()
        self._moved()

    def _reveal(self, top: int) -> None:
        """Scroll as near to `top` as keeps the cursor in view."""
        height = self.room.height or 1
        top = max(0, min(top, self.cursor, len(self.keys) - height), self.cursor - height + 1)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self._reveal(self.scroll_offset.y)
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
            self.move_to(offset.y + self.scroll_offset.y)
            if event.chain == 2:
                self.post_message(self.Opened())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        """The wheel and the scrollbar take the cursor along, so that keys act on a row in view."""
        super().watch_scroll_y(old_value, new_value)
        top = round(new_value)
        nearest = max(top, min(self.cursor, top + self.room.height - 1))
        if nearest != self.cursor and self.room.height and nearest < len(self.keys):
            self.cursor = nearest
            self._moved()

    def render_line(self, y: int) -> Strip:
        if not self.keys:
            return self._render_empty(y)
        at = y + self.scroll_offset.y
        if at >= len(self.keys):
            return self.strip(Content(""))
        current = at == self.cursor and (self.has_focus or not self.has_class("aside"))
        if (at, current) not in self._strips:
            base = self.get_visual_style("list--cursor") if current else None
            self._strips[at, current] = self.strip(self._line(self._row(at), current), base)
        return self._strips[at, current]

    def _row(self, at: int) -> Row:
        page, within = divmod(at, _PAGE)
        if page not in self._pages:
            if len(self._pages) >= _MOST_PAGES:
                self._pages.clear()
                self._strips.clear()
            self._pages[page] = self._fetch(self.keys[page * _PAGE : (page + 1) * _PAGE])
        rows = self._pages[page]
        return rows[within] if within < len(rows) else []

    def _line(self, row: Row, current: bool) -> Content:
        width = self.room.width
        cells = [pair for pair in zip(self.columns, row, strict=False) if pair[0].needs <= width]
        left = width - 2 - sum(column.width + 1 for column, _ in cells)
        pieces = [content([("› " if current else "  ", "key")])]
        for column, line in cells:
            cell = content([(text.replace("\n", " "), role) for text, role in line])
            size = column.width or max(1, left)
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
