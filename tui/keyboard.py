"""From a key to its action.

Each key is handled to the end before the next, rather than through the widgets' queues. Otherwise
`/` followed quickly by `x` would archive a memory before the search box had the focus.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from textual import events
from textual.widget import Widget

from ..text.escape import one_line
from ..views.actions import BY_KEY, spell
from ..views.styled import editable

if TYPE_CHECKING:
    from .app import Dashboard
    from .dialogs import Dialog

_LEAVE_BOX = ("enter", "escape", "tab")
_MOVE_FROM_BOX = ("down", "up", "pagedown", "pageup")
_ACT_FROM_BOX = ("f1", "ctrl+p")


def is_text_box(widget: Widget | None) -> bool:
    return widget is not None and widget.check_consume_key("a", "a")


async def dispatch(app: Dashboard, event: events.Key) -> None:
    if app.home.focused is None:  # its pane has gone, with the last row
        app.page.refocus()
    box = app.screen.focused if is_text_box(app.screen.focused) else None
    if box is None or not event.is_printable:
        key = event.character if event.is_printable and event.key != "space" else event.key
        if await _press(app, str(key), typing=box is not None):
            return
        if box is None and app.screen is app.home:
            app.say(f"The key {spell(str(key))} does nothing.")
    if box is not None:
        binding = None if event.is_printable else app.screen.active_bindings.get(event.key)
        with _searching(app):
            if binding is not None and binding.node is box:
                await box.run_action(binding.binding.action)
            else:
                await box._on_key(event)


@contextmanager
def _searching(app: Dashboard) -> Iterator[None]:
    """A change to the page's box starts a search now: its own message would trail later keys."""
    box = app.page.box
    before = box.value if box else None
    yield
    if box and box.value != before:
        app.search_while_typing()


async def paste(app: Dashboard, text: str) -> None:
    """A box of one line takes all the lines, as far as it has room."""
    from textual.widgets import Input

    box: Any = app.screen.focused
    if not is_text_box(box):
        app.say("Nothing was pasted: no text box is open.")
    elif isinstance(box, Input):
        start, end = sorted(box.selection)
        room = box.max_length - len(box.value) + end - start if box.max_length else None
        with _searching(app):
            box.replace(one_line(text)[:room], start, end)
    else:
        lines = text.replace("\r\n", "\n").replace("\r", "\n")
        await box._on_paste(events.Paste(editable(lines)))


async def _press(app: Dashboard, key: str, *, typing: bool) -> bool:
    """False leaves the key to the focused text box."""
    if key == "ctrl+q" or (key == "ctrl+c" and not typing):
        app.exit()
    elif app.screen is not app.home:
        return await cast("Dialog", app.screen).press(key)
    elif typing and key in _LEAVE_BOX:
        app.page.focus_on(app.page.main)
        await app.finish_search()
        app.frame.show_footer()
    elif typing and key in _MOVE_FROM_BOX:
        await app.finish_search()
        getattr(app.page.main, f"do_{BY_KEY[key].id}")()
    elif key in BY_KEY and (not typing or key in _ACT_FROM_BOX):
        await app.perform(BY_KEY[key].id)
    else:
        return False
    return True
