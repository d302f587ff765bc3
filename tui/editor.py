"""The dialog in which a memory is written, edited or merged."""

from __future__ import annotations

from textual.suggester import SuggestFromList
from textual.widgets import TextArea

from ..store.memories import CATEGORIES
from ..views.form import FIELDS, Form
from ..views.styled import editable
from .fields import FieldsDialog


class Editor(FieldsDialog):
    def __init__(self, form: Form) -> None:
        super().__init__(form.title, {name: (form.values[name], FIELDS[name]) for name in FIELDS})
        self.form = form
        self.text = TextArea(
            editable(form.values["text"]),
            compact=True,
            highlight_cursor_line=False,
            placeholder="One self-contained statement, with its reason",
        )
        self.text.cursor_blink = False
        self.lead = [self.text]
        self.inputs["category"].suggester = SuggestFromList(CATEGORIES, case_sensitive=False)

    def on_mount(self) -> None:
        self.text.move_cursor(self.text.document.end)

    def _typed(self) -> Form:
        self.form.values = {**self.values, "text": self.text.text}
        return self.form

    def leave(self) -> None:
        self.close()
        self.dashboard.keep_draft(self._typed())

    async def save(self) -> None:
        saved = await self.dashboard.work(self._typed().submit)
        self.close()
        await self.dashboard.page.changed(saved.memory.id)
        self.dashboard.report(saved.summary, saved.step)
