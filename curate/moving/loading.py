"""Writing a cargo to a store, as one undo step. Rows are kept as they are, not reconciled."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

from ...store import feed, journal, overview, scopes
from ...store.database import Store
from ...store.errors import MemdeckError
from ...store.journal import Step
from .cargo import Cargo
from .cleaning import clean_cargo
from .intake import Intake
from .load_memories import load_memories
from .load_records import load_records
from .parts import in_parts
from .report import Report

_WITHOUT_A_PROJECT = ("title", "source", "rewrites_rows", "memories", "skipped", "altered")
_TURN = 1.0  # seconds for which the write lock is held
_BREATHER = 0.12  # a writer that waits tries again every 0.1 s


def load(
    store: Store,
    cargo: Cargo,
    *,
    dry_run: bool = False,
    to_global: bool = False,
    keeps_twins: bool = False,
    with_it: Callable[[], None] | None = None,
) -> Report:
    """With `keeps_twins`, a memory that the store has already arrives archived and linked to it.

    `with_it` runs in the last transaction.
    """
    if to_global or store.is_global:  # sessions, plans and the like belong to a project
        cargo = Cargo(**{name: getattr(cargo, name) for name in _WITHOUT_A_PROJECT})
        for row in cargo.memories:
            row.is_global = True
    clean_cargo(cargo)
    report = Report(title=cargo.title, source=cargo.source, dry_run=dry_run)
    report.skipped, report.altered = [*cargo.skipped], [*cargo.altered]
    intake, parts = Intake(store, cargo, report, keeps_twins=keeps_twins), deque(in_parts(cargo))
    scopes.refresh(store)
    if dry_run:
        for part in parts:
            load_memories(intake, part)
        load_records(intake)
        return report
    while True:
        with store:
            _take_turn(intake, parts)
            if not parts:
                if with_it:
                    with_it()
                store.after_commit.add(overview.write)
                return report
        time.sleep(_BREATHER)


def _take_turn(intake: Intake, parts: deque[Cargo]) -> None:
    """Load parts for a while, as a transaction that leaves a whole import of fewer rows."""
    store, report, until = intake.store, intake.report, time.monotonic() + _TURN
    with Step(store, label="import", resumes=report.step) as step:
        intake.step = step
        load_memories(intake, parts.popleft())
        while parts and time.monotonic() < until:
            load_memories(intake, parts.popleft())
        if not parts:
            load_records(intake)
        elif report.step:
            step.label = None  # the feed hears of the start and of the end
        step.summary = f"Importing from {report.title}" if parts else report.summary
        step.has_other_changes = not report.is_empty
    if report.step not in (None, step.id):
        raise MemdeckError("The import was undone while it ran.", "Run it again if you want it.")
    if step.id:
        journal.reword(store, step.id, report.summary)
        report.step, intake.source = step.id, intake.source or feed.newest(store)
    intake.record()
