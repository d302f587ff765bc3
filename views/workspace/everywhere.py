"""The two workspaces that are not one project: the global memories, and all projects together."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from memdeck.store.db.connection import GlobalStore, Store
from memdeck.store.errors import UNUSABLE, explain
from memdeck.store.markdown import scopes
from memdeck.store.memory import journal, memories
from memdeck.store.paths import file_stamp, home
from memdeck.store.project.identity import Project
from memdeck.store.project.settings import Settings
from memdeck.text.escape import count, one_line
from memdeck.views.core.actions import HISTORY, INSIGHTS, LIVE, MEMORIES, REVIEW, RULES
from memdeck.views.core.styled import Line

from .badges import count_waiting
from .projects import ALL, GLOBAL, project_stores
from .undoing import StoreLink, TakenStep
from .workspace import PATIENCE, Workspace

T = TypeVar("T")
_NEED_ONE_PROJECT = (
    "why",
    "learn",
    "consolidate",
    "consolidate_deep",
    "import",
    "errors",
    "model",
    "compact",
)
_MOST_OPEN = 8
_POLLS_PER_LISTING = 5


class GlobalWorkspace(Workspace):
    """The memories that apply in every project."""

    screens = (MEMORIES, INSIGHTS, RULES)
    refused = (*_NEED_ONE_PROJECT, "share", "move_into", "make_global", "origin", "index")
    name = GLOBAL

    def _open(self) -> Store:
        return GlobalStore(patience=PATIENCE)

    def status_items(self, *, brief: bool) -> list[tuple[Line, str]]:
        total = 0 if self.problem else memories.count_visible(self.store)
        return [([(f"{count(total, 'memory')} for every project", "dim")], "")]

    def badges(self) -> dict[str, str]:
        return {}


@dataclass
class ListedStore:
    """One store of `AllWorkspace`, as last seen. The global store has no `project`."""

    project: Project | None
    name: str
    path: str
    files: tuple[int, ...] | None = None
    revision: int = 0
    total: int = 0
    waiting: int = 0
    """How many of its own items wait in Review."""
    fault: str = ""

    def open(self) -> Store:
        if self.project is None:
            return GlobalStore(patience=PATIENCE)
        return Store(self.project, patience=PATIENCE)


class AllWorkspace(Workspace):
    """Every project's store and the global one, of which only a few are open at a time.

    A store is known by its number in `stores`. `store` and `work` use the one that `target_index`
    names.
    """

    screens = (LIVE, MEMORIES, REVIEW, HISTORY)
    refused = _NEED_ONE_PROJECT
    name = ALL

    def __init__(self, directory: str) -> None:
        self.stores = [ListedStore(None, "global", os.path.join(home(), "global", "memory.db"))]
        """The global store, then each project's. It only grows, so a store keeps its number."""
        self._listed = [0]
        """The numbers of the stores that are in the view now."""
        self._listing: object = None
        self._polls = 0
        self._open_stores: dict[int, Store] = {}
        super().__init__(directory)
        for at in self.readable:
            self.work_in(at, scopes.refresh)

    @property
    def readable(self) -> list[int]:
        """The numbers of the stores that can be read."""
        return [at for at in self._listed if not self.stores[at].fault]

    @property
    def store(self) -> Store:
        return self.store_of(self.target_index)

    def store_of(self, at: int) -> Store:
        """The store of this number, for painting. The least recently used one may be closed."""
        store = self._open_stores.pop(at, None) or self.stores[at].open()
        if len(self._open_stores) >= _MOST_OPEN:
            self._open_stores.pop(next(iter(self._open_stores))).close()
        self._open_stores[at] = store
        return store

    @property
    def own_project(self) -> None:
        return None

    @property
    def folder(self) -> str | None:
        projects = os.path.join(home(), "projects")
        return projects if os.path.isdir(projects) else None

    @property
    def revision(self) -> object:
        return [(at, self.stores[at].revision) for at in self.readable]

    def poll(self) -> bool:
        try:
            self._list()
            for at in self._listed:
                self._look_at(at)
            self.problem = None
        except Exception as error:
            self.fail(error)
        files = [self.stores[at].files for at in self._listed]
        stamp = (
            self.generation,
            files,
            self.revision,
            self._listing,
            self.warning(),
            str(self.problem),
        )
        changed, self.stamp = stamp != self.stamp, stamp
        return changed

    def _list(self) -> None:
        """Update the list of projects, when the settings change and every few polls."""
        self._polls += 1
        listing = Settings(home()).values
        if listing == self._listing and self._polls % _POLLS_PER_LISTING:
            return
        numbers = {
            listed.project and listed.project.root: at for at, listed in enumerate(self.stores)
        }
        before, self._listing, self._listed = self._listed, listing, [0]
        for store in project_stores():
            if (root := store.project.root) not in numbers:
                numbers[root] = len(self.stores)
                self.stores.append(
                    ListedStore(store.project, self._free_name(store.project), store.path)
                )
            self._listed.append(numbers[root])
        for at in set(before).difference(self._listed):
            self._drop(at)

    def _drop(self, at: int) -> None:
        """Close a store that was removed or replaced. The new generation clears the marks."""
        self.generation += 1
        if store := self._open_stores.pop(at, None):
            store.close()

    def _free_name(self, project: Project) -> str:
        """The shortest name for a project that no other store has."""
        parent = os.path.basename(os.path.dirname(project.root))
        taken = {listed.name.lower() for listed in self.stores}
        names = map(one_line, (project.name, f"{parent}/{project.name}"))
        return next((name for name in names if name.lower() not in taken), one_line(project.root))

    def _look_at(self, at: int) -> None:
        """Update what is known of a store. It is opened only if its files have changed."""
        listed = self.stores[at]
        files = _database_stamp(listed.path)
        if files == listed.files:
            return
        if listed.files and listed.files[:1] != files[:1]:
            self._drop(at)
        listed.files, listed.fault = files, ""
        try:
            store = self.store_of(at)
            store.data_version()
            listed.revision, listed.total = journal.revision(store), memories.count_active(store)
            listed.waiting = count_waiting(store, own_only=True)
        except UNUSABLE as error:
            listed.fault = explain(error).cause

    def work(self, job: Callable[[Store], T]) -> Future[T]:
        return self.work_in(self.target_index, job)

    def search(self, job: Callable[[Store], T]) -> Future[T]:
        return self.work_in(0, self._interruptible(job))

    def work_in(self, at: int, job: Callable[[Store], T]) -> Future[T]:
        """Give the worker a job on the store of this number."""
        return self._worker.submit(self.visit, at, job)

    def visit(self, at: int, job: Callable[[Store], T]) -> T:
        """Run a job on the store of this number. Only the worker may call this."""
        outer = self._worker_store
        with closing(self.stores[at].open()) as self._worker_store:
            try:
                return job(self._worker_store)
            finally:
                self._worker_store = outer

    def link(self, at: int) -> StoreLink:
        listed = self.stores[at]
        return StoreLink(listed.name, listed.path, listed.open)

    def subject_of(self, step: TakenStep) -> int | None:
        """This also makes the step's store the target."""
        holders = (at for at in self.readable if self.stores[at].path == step.store.path)
        self.target_index = next(holders, 0)
        return super().subject_of(step)

    def status_items(self, *, brief: bool) -> list[tuple[Line, str]]:
        total = sum(self.stores[at].total for at in self.readable)
        where = count(len(self._listed) - 1, "project")
        return [([(f"{count(total, 'memory')} in {where}", "dim")], "")]

    def badges(self) -> dict[str, str]:
        waiting = sum(self.stores[at].waiting for at in self.readable)
        return {REVIEW: f"·{waiting:,}" if waiting else ""}

    def warning(self) -> str:
        faulty = [listed for at in self._listed if (listed := self.stores[at]).fault]
        names = ", ".join(listed.name for listed in faulty)
        return one_line(f"Left out {names}: {faulty[0].fault}") if faulty else ""

    def close(self) -> None:
        super().close()
        for store in self._open_stores.values():
            store.close()


def _database_stamp(path: str) -> tuple[int, ...]:
    """The stamps of a database and of its log. An empty log counts as none."""
    log = file_stamp(f"{path}-wal")
    is_empty = log[1:2] == (0,)
    return file_stamp(path) if is_empty else file_stamp(path) + log


WORKSPACES: dict[str, type[Workspace]] = {GLOBAL: GlobalWorkspace, ALL: AllWorkspace}
