"""The options by which a command takes many things at once."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence

import click

from ..store.errors import MemdeckError
from ..store.memories import Memory, public_id
from .common import Call, Handler, memory_lines

dry_run_option = click.option("--dry-run", is_flag=True, help="Only list them.")


def date_options(handler: Handler) -> Handler:
    since = click.option("--since", metavar="DATE", help="From 2026-03-01 on, or 12h, 7d, 2w ago.")
    before = click.option("--before", metavar="DATE", help="Older than that date or age.")
    return since(before(handler))


def memory_choice(handler: Handler) -> Handler:
    ids = click.argument("references", nargs=-1, metavar="[ID]...")
    every = click.option("--all", "everything", is_flag=True, help="All of this project's.")
    return ids(every(date_options(dry_run_option(handler))))


def chosen_ids(
    call: Call,
    references: Sequence[str],
    everything: bool,
    since: str | None,
    before: str | None,
    *,
    retired: bool = False,
) -> Sequence[int | str]:
    if bool(references) == (everything or since is not None or before is not None):
        raise click.UsageError("Give either ids, or --all, --since or --before.")
    if references:
        return references
    from ..curate.choosing import choose, dated

    if call.store.is_global:
        call.note("This folder is no project, so these are the global memories.")
    return [memory.id for memory in choose(call.store, dated(since, before), retired=retired)]


def show_dry_run(call: Call, found: Sequence[Memory], summary: str) -> None:
    data = {"ids": [public_id(memory.id) for memory in found], "dry_run": True}
    call.show(data, [*memory_lines(found), summary])


def confirm_erasing(subject: str, lines: Iterable[str], instead: str) -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise MemdeckError(
            f"Erasing {subject} cannot be undone, and there is no terminal to ask in.",
            f"Give --yes. {instead}",
        )
    click.echo("\n".join(lines), err=True)
    if not click.confirm(f"Erase {subject} for good?", err=True):
        raise MemdeckError("Nothing was erased.", instead)
