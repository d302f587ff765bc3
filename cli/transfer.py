"""Moving memories in and out, and erasing them for good."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

from memdeck.cli.base.common import Call, command, memory_lines
from memdeck.cli.base.options import chosen_ids, confirm_erasing, memory_choice, show_dry_run
from memdeck.text.escape import count, one_line

if TYPE_CHECKING:
    from memdeck.curate.transfer.summary import ImportResult


@command(on_memories=True)
@click.argument("path", type=click.Path())
@click.option("--global", "only_global", is_flag=True, help="The global memories instead.")
@click.option(
    "--force", is_flag=True, help="Overwrite a .jsonl that is no export, or files that differ."
)
def export(call: Call, path: str, only_global: bool, force: bool) -> int:
    """Write the memories to a .jsonl file or a folder of Markdown files."""
    from memdeck.curate.transfer import exporting

    if path == "-":
        raise click.UsageError("An export is not printed. Give a .jsonl file or a folder.")
    done = exporting.export(call.store, path, only_global=only_global, force=force)
    skipped = (f"Skipped {where}: {why}" for where, why in done.skipped)
    call.show(done.as_json(), map(one_line, (f"{done.summary}.", *skipped)))
    for note in done.notes:
        call.note(note)
    return 1 if done.skipped else 0


@command("import", on_memories=True)
@click.argument("path", type=click.Path(), required=False)
@click.option("--dry-run", is_flag=True, help="Only say what would be imported.")
@click.option("--global", "to_global", is_flag=True, help="Make them global memories.")
@click.option("--from", "name", metavar="NAME", help="The project, in a store that has several.")
@click.option("--sensitive", is_flag=True, help="Also what claude-mem marked sensitive.")
def import_(
    call: Call, path: str | None, dry_run: bool, to_global: bool, name: str | None, sensitive: bool
) -> int:
    """Bring in an export, or another memory tool's store.

    With no PATH, lists the stores found for this project. Exits 1 if a part could not be read.
    """
    from memdeck.curate.transfer import loading
    from memdeck.curate.transfer.formats import detect

    store = call.store
    if path is None:
        found = detect.find(store.project)
        call.show(
            [{"format": one.title, "path": one.path, "memories": one.memories} for one in found],
            (
                one_line(f"{one.title}, {count(one.memories, 'memory')}:")
                + f"\n  memdeck import {one_line(detect.quoted(one.path))}"
                for one in found
            ),
            otherwise="No other tool's store was found for this project. Give a PATH.",
        )
        return 0
    data = detect.read(path, store.project, name, sensitive=sensitive)
    result = loading.load(store, data, dry_run=dry_run, to_global=to_global)
    call.show(result.as_json(), _lines(result))
    if result.step:
        call.note("`memdeck undo` takes it back.")
    return 1 if result.unread else 0


@command("adopt-stray")
@click.argument("path", type=click.Path())
@click.option("--dry-run", is_flag=True, help="Only say what would be done, as without --yes.")
@click.option("--yes", is_flag=True, help="Move its files and merge it.")
def adopt_stray(call: Call, path: str, dry_run: bool, yes: bool) -> int:
    """Merge in the separate store of a folder below this project."""
    from memdeck.curate.transfer import strays

    if dry_run and yes:
        raise click.UsageError("Give --dry-run or --yes, not both.")
    if call.project and not os.path.exists(path):
        path = os.path.join(call.project, path)
    result, kept_in = strays.adopt(call.store, path, dry_run=not yes)
    if result is None:
        data = {"status": "already adopted", "kept_in": str(kept_in), "imported": 0}
        call.show(data, [one_line(f"It has been adopted already. Its files are in {kept_in}.")])
        return 0
    data = {"status": "adopted" if yes else "dry run", "kept_in": str(kept_in)}
    files = f"Its files {'are now in' if yes else 'would move to'} {kept_in}."
    lines = [*_lines(result), one_line(files)]
    if not yes:
        lines.append("Give --yes to do it.")
    call.show(data | result.as_json(), lines)
    return 1 if result.unread else 0


@command(on_memories=True)
@memory_choice
@click.option("--yes", is_flag=True, help="Do not ask.")
def forget(call: Call, yes: bool, dry_run: bool, **choice: Any) -> None:
    """Erase memories and their earlier versions for good.

    Choose them by id, by date, or all. This cannot be undone; `archive` can.
    """
    from memdeck.curate import forgetting

    to_erase = forgetting.find_what_to_erase(call.store, chosen_ids(call, **choice, retired=True))
    if dry_run:
        show_dry_run(call, to_erase.every, f"Would erase {to_erase.subject}.")
        return
    if to_erase.named and not yes:
        instead = "`memdeck archive` can be undone."
        confirm_erasing(to_erase.subject, memory_lines(to_erase.every), instead)
    forgot = forgetting.forget(call.store, [memory.id for memory in to_erase.named])
    lines = (f"{forgot.summary}.", *forgot.warnings, forgetting.UNTOUCHED)
    call.show(forgot.as_json(), map(one_line, lines))


def _lines(result: ImportResult) -> list[str]:
    return [one_line(f"{result.summary}."), *result.details]
