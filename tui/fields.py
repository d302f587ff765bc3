"""A dialog that asks for a few lines of text and then does something with them."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input, Static

from ..store.database import Store, explain
from ..text.escape import visible
from .dialogs import Dialog, hint
from .paint import content


class FieldsDialog(Dialog):
    """`fields` gives each one's first value and its placeholder. A refusal keeps it open."""

    def __init__(self, title: str, fields: Mapping[str, tuple[str, str]]) -> None:
        super().__init__()
        self._title = title
        self.inputs = {
            name: Input(
                visible(value), placeholder=placeholder, compact=True, select_on_focus=False
            )
            for name, (value, placeholder) in fields.items()
        }
        self.lead: list[Widget] = []
        self.fault = Static(id="fault")

    @property
    def values(self) -> dict[str, str]:
        return {name: box.value for name, box in self.inputs.items()}

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = content([(self._title, "")])
            keys = (
                ("ctrl+s" if self.lead else "enter", "save"),
                ("tab", "next field"),
                ("esc", "leave"),
            )
            frame.border_subtitle = content(hint(*keys))
            yield from self.lead
            for name, box in self.inputs.items():
                with Horizontal(classes="field"):
                    yield Static(name, classes="label")
                    yield box
            yield self.fault

    def on_mount(self) -> None:
        self.set_focus(next(iter([*self.lead, *self.inputs.values()])))

    async def press(self, key: str) -> bool:
        if key == "escape":
            self.leave()
        elif key == "ctrl+s" or (key == "enter" and isinstance(self.focused, Input)):
            await self.submit()
        elif key in ("tab", "shift+tab"):
            field = self.focus_next() if key == "tab" else self.focus_previous()
            if isinstance(field, Input):  # here, since its own event may come after the next key
                field.select_all()
        else:
            return False
        return True

    def leave(self) -> None:
        self.close()

    async def submit(self) -> None:
        try:
            await self.save()
        except Exception as error:
            problem = explain(error)
            self.fault.update(content([(f"{problem.cause} ", "bad"), (problem.remedy, "")]))

    async def save(self) -> None:
        raise NotImplementedError


class Ask(FieldsDialog):
    """The action runs in the worker, and returns what to say."""

    def __init__(
        self,
        title: str,
        fields: Mapping[str, tuple[str, str]],
        action: Callable[[Store, dict[str, str]], str],
    ) -> None:
        super().__init__(title, fields)
        self._action = action

    async def save(self) -> None:
        values = self.values
        said = await self.dashboard.work(lambda store: self._action(store, values))
        self.close()
        await self.dashboard.refresh_all()
        self.dashboard.say(said)
