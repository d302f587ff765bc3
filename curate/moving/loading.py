"""Writing a cargo to a store, as one undo step. Rows are kept as they are, not reconciled."""

from __future__ import annotations

from collections.abc import Callable

from ...store import overview, scopes
from ...store.database import Store
from ...store.journal import Step
from .cargo import Cargo
from .cleaning import clean_cargo
from .intake import Intake
from .load_memories import load_memories
from .load_records import load_records
from .report import Report

_WITHOUT_A_PROJECT = ("title", "source", "rewrites_rows", "memories", "skipped", "altered")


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

    `with_it` runs in the same transaction.
    """
    if to_global or store.is_global:  # sessions, plans and the like belong to a project
        cargo = Cargo(**{name: getattr(cargo, name) for name in _WITHOUT_A_PROJECT})
        for row in cargo.memories:
            row.is_global = True
    clean_cargo(cargo)
    report = Report(title=cargo.title, source=cargo.source, dry_run=dry_run)
    report.skipped, report.altered = [*cargo.skipped], [*cargo.altered]

    def run(step: Step | None) -> Intake:
        intake = Intake(store, step, cargo, report)
        load_memories(intake, keeps_twins=keeps_twins)
        load_records(intake)
        return intake

    scopes.refresh(store)
    if dry_run:
        run(None)
        return report
    with store:
        with Step(store, label="import") as step:
            intake = run(step)
            step.summary, step.has_other_changes = report.summary, not report.is_empty
        intake.record()
        if with_it:
            with_it()
        store.after_commit.add(overview.write)
    report.step = step.id
    return report
