"""What every screen of the dashboard has: panes, a search box, and the curation keys."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, cast

from textual.widget import Widget

from ..curate import memories as curate
from ..curate import review
from ..store import flags, memories, timeline
from ..store.database import Store
from ..store.errors import MemdeckError
from ..store.memories import Memory
from ..store.writer import require_active
from ..views.deck import Deck
from ..views.form import Form
from ..views.moving import forget_document
from ..views.styled import Row
from .dialogs import Preview
from .paged_list import PagedList
from .pane import Pane

if TYPE_CHECKING:
    from textual.widgets import Input

    from .app import Dashboard

_MOST_MERGED = 20


class Page(Widget):
    """An action runs the method `do_<id>` of the focused pane, or else the page or the app."""

    main: PagedList
    box: Input | None = None
    _unzoomed: Sequence[Pane] = ()
    """The panes that were on show when the zoom began."""

    @property
    def dashboard(self) -> Dashboard:
        return cast("Dashboard", self.app)

    @property
    def deck(self) -> Deck:
        return self.dashboard.deck

    @property
    def store(self) -> Store:
        return self.deck.store

    async def reload(self) -> None:
        """Bring the page up to date with the store. The cursor and the marks stay."""
        raise NotImplementedError

    def hints(self) -> list[str]:
        """The actions that the footer names, the most useful first."""
        raise NotImplementedError

    @property
    def has_rows(self) -> bool:
        return bool(self.main.keys) or not self.is_on(self.main)

    def targets(self) -> list[int]:
        """The memories that a curation key acts on. Raises if there is none."""
        raise NotImplementedError

    async def changed(self, focus: int | None = None) -> None:
        """Called after an action of this page, with the memory that it made, if any."""
        await self.dashboard.refresh_all()

    async def search_changed(self) -> None:
        """Apply what the search box holds."""

    def entered(self) -> None:
        """Called when the page is shown, before it reloads."""

    def tick(self) -> None:
        """Redraw what changes with time alone."""

    def reading(self, fetch: Callable[[Sequence[int]], list[Row]]) -> Callable[..., list[Row]]:
        """Rows are fetched while painting, where a failure would end the app."""

        def guarded(keys: Sequence[int]) -> list[Row]:
            with self.dashboard.reporting():
                return fetch(keys)
            return []

        return guarded

    @property
    def panes(self) -> Sequence[Pane]:
        """In the order in which tab visits them."""
        return sorted(self.query(Pane), key=lambda pane: pane.has_class("card"))

    def is_on(self, widget: Widget) -> bool:
        """Unlike `has_focus`, this is true as soon as the focus has moved."""
        return self.screen.focused is widget

    def focus_on(self, widget: Widget) -> None:
        self.screen.set_focus(widget, scroll_visible=False)

    def refocus(self) -> None:
        """Give the focus to the zoomed pane, or else to the list."""
        self.focus_on(next((pane for pane in self.panes if pane.has_class("-zoomed")), self.main))

    def do_next_pane(self, by: int = 1) -> None:
        """A zoom moves along with the focus."""
        zoomed = self.has_class("-zoomed")
        panes = self._unzoomed if zoomed else [pane for pane in self.panes if pane.region.area]
        focused = self.screen.focused
        at = panes.index(focused) + by if isinstance(focused, Pane) and focused in panes else 0
        if zoomed:
            self.zoom(panes[at % len(panes)])
        else:
            self.focus_on(panes[at % len(panes)] if panes else self.main)

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    def do_zoom(self) -> None:
        if not self.unzoom() and isinstance(self.screen.focused, Pane):
            self.zoom(self.screen.focused)

    def zoom(self, pane: Pane) -> None:
        if not self.unzoom():
            self._unzoomed = [each for each in self.panes if each.region.area or each is pane]
        for widget in pane.ancestors_with_self:
            widget.add_class("-zoomed")
            if widget is self:
                break
        self.focus_on(pane)

    def unzoom(self) -> bool:
        zoomed = self.has_class("-zoomed")
        if zoomed:
            self.query(".-zoomed").remove_class("-zoomed")
            self.remove_class("-zoomed")
        return zoomed

    def leave_pane(self) -> bool:
        """Undo a zoom and return to the list. False if there was nothing to leave."""
        away = self.unzoom() or self.screen.focused is not self.main
        self.focus_on(self.main)
        return away

    async def do_new(self) -> None:
        await self.dashboard.open_form(Form())

    async def do_edit(self) -> None:
        await self.dashboard.open_form(Form(targets=[self._one("edit")]))

    async def do_edit_outside(self) -> None:
        import click

        from .outside import run_outside

        form = Form(targets=[self._one("edit")])
        text = form.values["text"] + "\n"
        try:
            edited = run_outside(self.app, lambda: click.edit(text, extension=".md"))
        except click.ClickException as error:
            raise MemdeckError(f"{error.message}.", "Set $EDITOR to your editor.") from error
        except UnicodeDecodeError as error:
            raise MemdeckError("The edited text is not UTF-8.", "Save it as UTF-8.") from error
        if edited is None:
            self.dashboard.say("Nothing was saved in the editor.")
        else:
            form.values["text"] = edited.strip()
            await self.dashboard.open_form(form, submit=True)

    async def do_pin(self) -> None:
        ids = self.targets()
        pinned = not all(memory.pinned for memory in memories.by_ids(self.store, ids[:500]))
        await self.curate(lambda store: curate.pin(store, ids, pinned))

    async def do_raise(self, by: int = 1) -> None:
        ids = self.targets()
        await self.curate(lambda store: curate.shift_importance(store, ids, by))

    async def do_lower(self) -> None:
        await self.do_raise(-1)

    async def do_archive(self) -> None:
        ids = self.targets()
        await self.curate(lambda store: curate.archive(store, ids))

    async def do_restore(self) -> None:
        ids = self.targets()
        if all(memory.active for memory in memories.by_ids(self.store, ids[:500])):
            raise MemdeckError("That is not archived.", "Search for is:archived to see what is.")
        await self.curate(lambda store: curate.restore(store, ids))

    async def do_forget(self) -> None:
        from ..curate import forgetting

        ids, app = self.targets(), self.dashboard

        async def erase() -> None:
            forgot = await app.work(lambda store: forgetting.forget(store, ids))
            await self.changed()
            app.say(" ".join((f"{forgot.summary}.", *forgot.warnings)))

        doomed = await app.work(lambda store: forgetting.doom(store, ids))
        await app.push_screen(Preview(forget_document(doomed), ("erase for good", erase)))

    async def do_share(self, scope: str = memories.SHARED) -> None:
        """The key that gives memories a scope also takes it away."""
        from ..curate.sharing import move
        from ..views.sharing import preview
        from .dialogs import Preview

        ids = self.targets()

        async def apply() -> None:
            result = await self.dashboard.work(lambda store: move(store, ids, scope))
            await self.changed(result.memories[0].id if len(result.memories) == 1 else None)
            self.dashboard.report(result.summary, result.step)

        if all(memory.scope == scope for memory in memories.by_ids(self.store, ids[:500])):
            scope = memories.PRIVATE
            await apply()
        else:
            document = await self.dashboard.work(lambda store: preview(store, ids, scope))
            await self.app.push_screen(Preview(document, ("write", apply)))

    async def do_make_global(self) -> None:
        await self.do_share(memories.GLOBAL)

    def pair(self) -> list[int]:
        """The flagged pair that the selected memory is in, the older first."""
        memory = self.targets()[0]
        return flags.in_order(memory, review.partner(self.store, memory))

    async def do_keep_older(self) -> None:
        older, newer = self.pair()
        await self.curate(lambda store: review.keep_one(store, older, newer))

    async def do_keep_newer(self) -> None:
        older, newer = self.pair()
        await self.curate(lambda store: review.keep_one(store, newer, older))

    async def merge(self, ids: Sequence[int]) -> None:
        if not 2 <= len(ids) <= _MOST_MERGED:
            raise MemdeckError(
                f"A merge takes 2 to {_MOST_MERGED} memories.", "Mark them with space."
            )
        await self.dashboard.open_form(Form([require_active(self.store, number) for number in ids]))

    async def do_origin(self) -> None:
        await self.dashboard.open_entry(timeline.source(self.store, str(self.targets()[0])) or 0)

    def do_copy(self) -> Awaitable[None] | None:
        self.copy("\n".join(memory.text for memory in memories.by_ids(self.store, self.targets())))
        return None

    def copy(self, text: str) -> None:
        self.app.copy_to_clipboard(text)
        self.dashboard.say("Copied.")

    async def curate(self, action: Callable[[Store], curate.Changed]) -> None:
        result = await self.dashboard.work(action)
        await self.changed()
        self.dashboard.report(result.summary, result.step)

    def _one(self, verb: str) -> Memory:
        ids = self.targets()
        if len(ids) > 1:
            raise MemdeckError(
                f"{len(ids):,} memories are marked.", f"To {verb} one, clear the marks."
            )
        return curate.editable(self.store, ids[0])
