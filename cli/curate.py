"""Correcting memories, and taking corrections back."""

from __future__ import annotations

import sys
from typing import Any

import click

from memdeck.cli.base.common import (
    CATEGORY,
    LIMIT,
    Call,
    can_ask,
    command,
    fit,
    memory_lines,
    text_argument,
)
from memdeck.cli.base.filtering import FilterCommand, filtered_ids, has_filter
from memdeck.cli.base.options import (
    chosen_ids,
    draft_options,
    make_draft,
    memory_choice,
    show_dry_run,
    show_saved,
    trigger_options,
)
from memdeck.curate import memories as curate
from memdeck.store import clock
from memdeck.store.errors import MemdeckError
from memdeck.store.markdown import scopes
from memdeck.store.memory import journal, memories
from memdeck.store.undo import replay
from memdeck.text.escape import count, one_line, visible

references_argument = click.argument("references", nargs=-1, required=True, metavar="ID...")
category_option = click.option("--category", type=CATEGORY, metavar="NAME", help="The category.")
step_argument = click.argument("step", type=LIMIT, required=False)


@command(on_memories=True, cls=FilterCommand)
@click.argument("reference", metavar="ID")
@click.argument("text", required=False)
@click.option("--text", "option_text", metavar="TEXT", help="The same as the argument.")
@category_option
@draft_options
@click.option("--add-tag", multiple=True, metavar="TAG", help="Add a tag. Repeatable.")
@click.option("--remove-tag", multiple=True, metavar="TAG", help="Take a tag off. Repeatable.")
@trigger_options
def edit(
    call: Call,
    reference: str,
    text: str | None,
    option_text: str | None,
    add_tag: tuple[str, ...],
    remove_tag: tuple[str, ...],
    **fields: Any,
) -> None:
    """Change a memory. New text makes a new version.

    With nothing to change given, opens the text in $EDITOR. In place of the id, give filters as one
    argument, such as 'tag:ci -is:pinned', to set the topic, category or tags of all that pass them.
    """
    if (in_bulk := has_filter([reference])) or add_tag or remove_tag:
        from memdeck.curate.labels import Labels, relabel

        labels = Labels(fields.pop("topic"), fields.pop("category"), add_tag, remove_tag)
        if labels == Labels() or any(
            v not in (None, ()) for v in (text, option_text, *fields.values())
        ):
            raise click.UsageError(
                "With filters, --add-tag or --remove-tag, give only those, --topic and --category."
                " Put several filters in one pair of quotes."
            )
        ids: curate.References = filtered_ids(call, [reference]) if in_bulk else [reference]
        _show(call, relabel(call.store, ids, labels))
        return
    memory = curate.editable(call.store, reference)
    if text is not None and curate.is_reference(call.store, text):
        raise click.UsageError(
            f"`edit` takes one memory, and {text} names another. Edit each in turn, or to make"
            f" that the text, give --text {text}."
        )
    text = option_text if text is None else text
    if text is None and all(value in (None, ()) for value in fields.values()):
        if not sys.stdin.isatty():
            raise click.UsageError("Give the new text, or an option to change.")
        text = click.edit(memory.text + "\n", extension=".md")
    elif text is not None:
        text = text_argument(text)
    draft = make_draft(memory.text if text is None else text, **fields)
    show_saved(call, curate.edit(call.store, memory.id, draft))


@command(on_memories=True)
@references_argument
@click.option("--text", help="The merged wording. By default, all the texts in turn.")
@category_option
@draft_options
def merge(call: Call, references: tuple[str, ...], text: str | None, **fields: object) -> None:
    """Replace several memories by one."""
    if text is None:
        text = curate.merged_text([memories.get(call.store, name) for name in references])
    else:
        text = text_argument(text)
    show_saved(call, curate.merge(call.store, references, make_draft(text, **fields)))


@command(on_memories=True)
@references_argument
def pin(call: Call, references: tuple[str, ...]) -> None:
    """Put memories first in every session's start."""
    _show(call, curate.pin(call.store, references))


@command(on_memories=True)
@references_argument
def unpin(call: Call, references: tuple[str, ...]) -> None:
    """Take the pin off memories."""
    _show(call, curate.pin(call.store, references, pinned=False))


@command(on_memories=True, cls=FilterCommand)
@memory_choice
@click.option("--supersedes", "successor", metavar="ID", help="The memory that replaces them.")
def archive(call: Call, successor: str | None, dry_run: bool, **choice: Any) -> None:
    """Retire memories without deleting them.

    Choose them by id, by date, or all. In place of ids, you can also give the filters of `list`,
    such as is:unused before:3mo -is:pinned.
    """
    if has_filter(choice["references"]):
        ids: curate.References = filtered_ids(
            call, choice["references"], choice["since"], choice["before"]
        )
    else:
        ids = chosen_ids(call, **choice)
    if dry_run:
        named = curate.resolve(call.store, ids)
        found = [m for m in named if curate.can_archive(m, has_successor=bool(successor))]
        show_dry_run(call, found, f"Would archive {count(len(found), 'memory')}.")
    elif ids:
        _show(call, curate.archive(call.store, ids, successor))
    else:
        _show(call, curate.Changed(summary="No memory matches", memories=[], step=None))


@command(on_memories=True)
@references_argument
def restore(call: Call, references: tuple[str, ...]) -> None:
    """Make archived memories active again."""
    _show(call, curate.restore(call.store, references))


@command(on_memories=True)
@references_argument
@click.option("--global", "everywhere", is_flag=True, help="With all your projects instead.")
@click.option("--into", metavar="FILE", help="Move them into a file such as AGENTS.md instead.")
@click.option("--dry-run", is_flag=True, help="With --into: only show the lines.")
@click.option("--yes", is_flag=True, help="With --into: do not ask.")
def share(
    call: Call,
    references: tuple[str, ...],
    everywhere: bool,
    into: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Make memories files in .memdeck/memories, for git."""
    if into is None and (dry_run or yes):
        raise click.UsageError("--dry-run and --yes go with --into.")
    if into is None:
        _move(call, references, memories.GLOBAL if everywhere else memories.SHARED)
    elif everywhere:
        raise click.UsageError("Give --global or --into, not both.")
    else:
        _move_into(call, references, into, dry_run=dry_run, yes=yes)


@command(on_memories=True)
@references_argument
def unshare(call: Call, references: tuple[str, ...]) -> None:
    """Make memories private to this project, and remove their files."""
    _move(call, references, memories.PRIVATE)


@command(on_memories=True)
@step_argument
@click.option("--list", "listing", is_flag=True, help="List the latest steps instead.")
def undo(call: Call, step: int | None, listing: bool) -> None:
    """Take back your latest change, or the numbered STEP."""
    if not listing:
        logged = replay.undo(call.store, step)
        call.show(logged.as_json(), [f"Undid: {one_line(logged.summary)}"])
        return
    steps = journal.steps(call.store, 50)
    width = max((len(one_line(logged.author)) for logged in steps), default=0)
    lines = []
    for logged in steps:
        lead = f"{logged.id:>5}  {clock.local(logged.time)}  {one_line(logged.author):<{width}}  "
        lead += "[undone] " if logged.undone else ""
        lines.append(lead + fit(logged.summary, len(lead)))
    call.show([logged.as_json() for logged in steps], lines)


@command(on_memories=True)
@step_argument
def redo(call: Call, step: int | None) -> None:
    """Make the change last undone again, or the numbered STEP."""
    logged = replay.redo(call.store, step)
    call.show(logged.as_json(), [f"Redid: {one_line(logged.summary)}"])


def _move_into(
    call: Call, references: tuple[str, ...], file: str, *, dry_run: bool, yes: bool
) -> None:
    """Show the lines that a file would gain, ask, and move the memories there."""
    from memdeck.curate import instructions

    move = instructions.plan(call.store, references, file)
    added = (click.style(f"+ {visible(line)}", fg="green") for line in move.lines)
    preview = [one_line(move.heading), *added, *map(one_line, move.notes)]
    if dry_run:
        call.show(move.as_json(), preview)
        return
    if not yes:
        click.echo("\n".join(preview), err=True)
        is_asked = can_ask()
        if not (is_asked and click.confirm("Go ahead?", err=True)):
            raise MemdeckError("Nothing was changed.", "" if is_asked else "Give --yes to do it.")
    changed = instructions.apply(call.store, move)
    call.show(
        changed.as_json() | move.as_json(), [*(preview if yes else ()), one_line(changed.summary)]
    )
    if changed.step:
        call.note("`memdeck undo` takes it back.")


def _move(call: Call, references: tuple[str, ...], scope: str) -> None:
    from memdeck.curate.sharing import move

    changed = move(call.store, references, scope)
    files = [file for memory in changed.memories if (file := scopes.file_of(call.store, memory.id))]
    lines = [changed.summary, *memory_lines(changed.memories)]
    lines += [f"  in {one_line(file)}" for file in files]
    call.show({**changed.as_json(), "files": files}, lines)


def _show(call: Call, changed: curate.Changed) -> None:
    call.show(changed.as_json(), [one_line(changed.summary), *memory_lines(changed.memories)])
