"""Options that several commands share: choosing memories, and the fields of a new one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from memdeck.store.errors import MemdeckError
from memdeck.store.memory.memories import BLOCK, PAUSE, REMIND, TRIGGERS, Memory, public_id
from memdeck.text.escape import one_line

from .common import Call, Handler, Number, can_ask, memory_lines, split_tags

if TYPE_CHECKING:
    from memdeck.store.memory.drafts import Draft
    from memdeck.store.memory.writer import Saved

dry_run_option = click.option("--dry-run", is_flag=True, help="Only list them.")


def date_options(handler: Handler) -> Handler:
    """Add `--since` and `--before`."""
    since = click.option("--since", metavar="DATE", help="From 2026-03-01 on, or 12h, 7d, 2w ago.")
    before = click.option("--before", metavar="DATE", help="Older than that date or age.")
    return since(before(handler))


def memory_choice(handler: Handler) -> Handler:
    """Add the arguments that `chosen_ids` takes, and `--dry-run`."""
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
    """The ids that were given, or those that `--all` or the dates choose.

    With `retired`, a choice in bulk takes archived memories too.
    """
    if bool(references) == (everything or since is not None or before is not None):
        raise click.UsageError("Give either ids, or --all, --since or --before.")
    if references:
        return references
    from memdeck.curate.selection import choose, dated

    if call.store.is_global:
        call.note("This folder is no project, so these are the global memories.")
    return [memory.id for memory in choose(call.store, dated(since, before), retired=retired)]


def show_dry_run(call: Call, found: Sequence[Memory], summary: str) -> None:
    data = {"ids": [public_id(memory.id) for memory in found], "dry_run": True}
    call.show(data, [*memory_lines(found), summary])


def confirm_erasing(subject: str, lines: Iterable[str], instead: str) -> None:
    """Show the lines and ask. Raises unless the user agrees; `instead` is the remedy."""
    if not can_ask():
        raise MemdeckError(
            f"Erasing {subject} cannot be undone, and there is no terminal to ask in.",
            f"Give --yes. {instead}",
        )
    click.echo("\n".join(lines), err=True)
    if not click.confirm(f"Erase {subject} for good?", err=True):
        raise MemdeckError("Nothing was erased.", instead)


def draft_options(handler: Handler) -> Handler:
    """Add the options for a memory's fields, which `make_draft` takes."""
    for option in (
        click.option("--name", help="A name to use in place of the id."),
        click.option(
            "--cue", "cues", multiple=True, metavar="PHRASE", help="When it matters. Repeatable."
        ),
        click.option("--description", help="One line that stands for it, if it is long."),
        click.option("--topic", help="A short label."),
        click.option("--tags", metavar="A,B", help="Tags, separated by commas."),
        click.option("--importance", type=Number(1, 5), metavar="1-5", help="1 noise, 5 critical."),
    ):
        handler = option(handler)
    return handler


def trigger_options(handler: Handler) -> Handler:
    """Add the options for a memory's triggers and guard, which `make_draft` takes."""
    levels = click.Choice((REMIND, PAUSE, BLOCK), case_sensitive=False)
    on_match = "What a matching call gets: the memory, a first refusal, or a refusal each time."
    handler = click.option("--guard", type=levels, help=on_match)(handler)
    for name, metavar, what in (
        ("--on-text", "TEXT", "an edit adds this text"),
        ("--on-tool", "NAME", "a tool like 'mcp__linear__*' is called"),
        ("--on-path", "GLOB", "a file like 'gen/**' is changed"),
        ("--on-command", "COMMAND", "a command like 'git commit' is run"),
    ):
        said = f"It matters when {what}. Repeatable."
        handler = click.option(name, multiple=True, metavar=metavar, help=said)(handler)
    return handler


def make_draft(text: str, **fields: Any) -> Draft:
    from memdeck.store.memory.drafts import Draft

    fields.update(tags=split_tags(fields["tags"]), cues=fields["cues"] or None)
    fields.update({key: fields.get(key) or None for key in TRIGGERS})
    return Draft(text=text, **fields)


def show_saved(call: Call, saved: Saved) -> None:
    """Print what came of a save, with the memories that it retired or was flagged with."""
    from memdeck.store.memory import guards

    lines = [f"{saved.outcome} {saved.memory.label} {one_line(saved.memory.text)}"]
    for verb, group in (("retired", saved.retired), ("flagged with", saved.flagged)):
        lines += [f"  {verb} {memory.label} {one_line(memory.text)}" for memory in group]
    if guarding := guards.describe(saved.memory):
        lines.append(f"  {one_line(guarding)}")
    if saved.file:
        lines.append(f"  in {one_line(saved.file)}")
    call.show(saved.as_json(), lines)
