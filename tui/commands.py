"""The actions that belong to no page, and what choosing a row of their pickers does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..store import config, feed, journal
from ..store.database import Store
from ..store.journal import Logged
from ..views import choices, consolidation, moving, welcome
from ..views.actions import HISTORY, MEMORIES
from ..views.choices import Choice, matching
from ..views.documents import failures
from ..views.projects import known_projects
from .dialogs import Picker, Preview

if TYPE_CHECKING:
    from .app import Dashboard


class Commands:
    def __init__(self, app: Dashboard) -> None:
        self.app = app

    async def do_undo(self) -> None:
        await self._replay(self.app.deck.undo)

    async def do_redo(self) -> None:
        await self._replay(journal.redo)

    async def _replay(self, job: Callable[[Store], Logged]) -> None:
        step = await self.app.work(job)
        await self.app.page.changed(self.app.deck.subject_of(step))
        self.app.say(f"{'Undid' if step.undone else 'Redid'}: {step.summary}")

    async def do_archived(self) -> None:
        page: Any = await self.app.show_page(MEMORIES)
        await page.look_for("is:archived ")

    async def do_index(self) -> None:
        if self.app.is_demo:
            self.app.say("The demo reads none of your sessions.")
            return
        self.app.indexer.start(self.app.deck.store.project.checkout)
        await self.app.show_page(HISTORY)

    async def do_import(self) -> None:
        if self.app.is_demo:
            self.app.say("The demo reads none of your stores.")
        elif len(found := await self.app.work(moving.found_stores)) > 1:
            await self._pick("Import from", found)
        elif found:
            await self._preview_import(found[0].value)
        else:
            self.app.say("No other tool's store was found. For a file: memdeck import PATH")

    async def _preview_import(self, path: str) -> None:
        app = self.app

        async def run() -> None:
            report = await app.work(lambda store: moving.run_import(store, path, dry_run=False))
            await app.show_page(MEMORIES)
            await app.page.changed()
            app.report(report.headline, report.step)

        planned = await app.work(lambda store: moving.run_import(store, path, dry_run=True))
        confirm = None if planned.is_empty else ("import", run)
        await app.push_screen(Preview(moving.import_document(planned), confirm))

    def do_demo(self) -> None:
        if self.app.is_demo:
            self.app.say("This is the demo.")
        else:
            self.app.exit("demo")

    async def do_help(self) -> None:
        await self._pick("Keys", self._actions())

    async def do_palette(self) -> None:
        actions, deck = self._actions(), self.app.deck

        def listed(typed: str) -> list[Choice]:
            found = [] if deck.problem else choices.found_in(deck.store, typed)
            return matching(actions, typed) + found

        await self._open("Commands, memories and sessions", listed)

    async def do_project(self) -> None:
        await self._pick("Projects", choices.projects(known_projects()))

    async def do_undo_log(self) -> None:
        await self._pick("Undo or redo a step", choices.steps(self.app.deck.store))

    async def do_settings(self) -> None:
        await self._pick(f"Settings of {self.app.deck.name}", choices.settings(self.app.deck.store))

    async def do_theme(self) -> None:
        await self._pick(
            "Themes", choices.themes(sorted(self.app.available_themes), self.app.theme)
        )

    async def do_errors(self) -> None:
        await self.app.push_screen(Preview(failures(self.app.deck.store)))
        if feed.unseen_errors(self.app.deck.store):
            await self.app.work(feed.mark_errors_seen)

    async def do_wire(self) -> None:
        if self.app.is_demo:
            self.app.say("The demo wires nothing. Quit it and run memdeck install.")
            return
        names, preview = welcome.wiring_preview()

        async def wire() -> None:
            from ..wiring.install import install

            done = welcome.wiring_report("Wired", install(names))
            await self.app.refresh_all()
            await self.app.push_screen(Preview(done))

        await self.app.push_screen(Preview(preview, ("wire", wire)))

    async def do_model(self) -> None:
        await self._pick("Model", choices.backends(self.app.deck.store))

    async def _choose_backend(self, name: str) -> None:
        async def choose() -> None:
            config.choose_backend(self.app.deck.store, name)
            await self.app.refresh_all()
            self.app.say(f"llm.backend is now {name}.")

        if name == "none":
            await choose()
        else:
            await self.app.push_screen(Preview(consolidation.consent(name), ("agree", choose)))

    async def do_consolidate(self, *, deep: bool = False) -> None:
        app = self.app

        async def start() -> None:
            await app.work(lambda store: app.deck.consolidate(store, deep=deep))
            app.say("Consolidation started. Live's Backlog card shows its stage.")

        preview = await app.work(lambda store: consolidation.preview(store, deep=deep))
        await app.push_screen(Preview(preview, ("run", start)))

    async def do_consolidate_deep(self) -> None:
        await self.do_consolidate(deep=True)

    def _actions(self) -> list[Choice]:
        return choices.actions(str(self.app.page.id), self.app.hints(), in_browser=self.app.is_web)

    async def _pick(self, title: str, listed: list[Choice]) -> None:
        await self._open(title, lambda typed: matching(listed, typed))

    async def _open(self, title: str, listed: Callable[[str], list[Choice]]) -> None:
        await self.app.push_screen(Picker(title, listed, self._chosen))

    async def _chosen(self, choice: Choice) -> None:
        app, value = self.app, choice.value
        if choice.kind == "action":
            await app.perform(value)
        elif choice.kind == "memory":
            await app.open_memories([int(value)])
        elif choice.kind == "session":
            await app.open_session(int(value))
        elif choice.kind == "project":
            await app.switch_project(value)
        elif choice.kind == "backend":
            await self._choose_backend(value)
        elif choice.kind == "import":
            await self._preview_import(value)
        elif choice.kind == "theme":
            app.theme = value
        elif choice.kind == "setting":
            name, word = value.split()
            await app.work(lambda store: config.write(store.make_folder(), name, word))
            app.say(f"{name} is now {word} in this project.")
        else:
            replay = journal.undo if choice.kind == "undo" else journal.redo
            await self._replay(lambda store: replay(store, int(value)))
