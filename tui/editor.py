"""The dialog in which a memory is written, edited or merged."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from ..store.database import explain
from ..store.memories import CATEGORIES
from ..views.form import FIELDS, Form
from .dialogs import Dialog, hint
from .paint import content


class Editor(Dialog):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self.form = form
        self.text = TextArea(
            form.values["text"],
            compact=True,
            highlight_cursor_line=False,
            placeholder="One self-contained statement, with its reason",
        )
        self.text.cursor_blink = False
        self.inputs = {
            name: Input(
                form.values[name], placeholder=placeholder, compact=True, select_on_focus=False
            )
            for name, placeholder in FIELDS.items()
        }
        self.inputs["category"].suggester = SuggestFromList(CATEGORIES, case_sensitive=False)
        self.fault = Static(id="fault")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = content([(self.form.title, "")])
            keys = hint(("ctrl+s", "save"), ("tab", "next field"), ("esc", "leave"))
            frame.border_subtitle = content(keys)
            yield self.text
            for name, box in self.inputs.items():
                with Horizontal(classes="field"):
                    yield Static(name, classes="label")
                    yield box
            yield self.fault

    def on_mount(self) -> None:
        self.text.move_cursor(self.text.document.end)
        self.set_focus(self.text)

    async def press(self, key: str) -> bool:
        self.form.values = {name: box.value for name, box in self.inputs.items()}
        self.form.values["text"] = self.text.text
        if key == "escape":
            self.close()
            self.dashboard.keep_draft(self.form)
        elif key == "ctrl+s" or (key == "enter" and self.focused is not self.text):
            await self.submit()
        elif key in ("tab", "shift+tab"):
            field = self.focus_next() if key == "tab" else self.focus_previous()
            if isinstance(field, Input):  # here, since its own event may come after the next key
                field.select_all()
        else:
            return False
        return True

    async def submit(self) -> None:
        try:
            saved = await self.dashboard.work(self.form.submit)
        except Exception as error:
            problem = explain(error)
            self.fault.update(content([(f"{problem.cause} ", "bad"), (problem.remedy, "")]))
            return
        self.close()
        await self.dashboard.page.changed(saved.memory.id)
        self.dashboard.report(saved.summary, saved.step)
