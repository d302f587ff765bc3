"""Building the history, moving it, and erasing from it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memdeck.cli.base.common import Call, can_ask, command
from memdeck.cli.base.options import confirm_erasing, date_options, dry_run_option
from memdeck.text.escape import count, one_line

from .common import here, refresh, scope, session_line

if TYPE_CHECKING:
    from memdeck.history.stats import AgentStats

_COUNTS = ("files", "deleted", "sessions", "messages", "redactions", "unread")
_MOST_PROBLEMS = 10


@command()
@click.option("--rebuild", is_flag=True, help="Make the index again, and read everything again.")
def index(call: Call, rebuild: bool) -> None:
    """Read what is new in every agent's transcripts.

    Sessions whose transcripts are gone are kept, through a rebuild too.
    """
    from memdeck.history.stats import by_agent

    store = here(call, required=False)
    if (changed := refresh(store, rebuild=rebuild, wait=False)) is None:
        call.note("Waiting for another process that is indexing the history.")
        changed = refresh(store, rebuild=rebuild)
    agents = by_agent()
    totals = {name: sum(getattr(agent, name) for agent in agents) for name in _COUNTS}
    held = f"{count(totals['sessions'], 'session')} and {count(totals['messages'], 'message')}"
    call.show(
        {"read": changed, **totals},
        [f"Read {count(changed or 0, 'file')}. The history has {held}."],
    )
    if troubled := sum(len(agent.problems) for agent in agents):
        call.note(
            f"{count(troubled, 'file')} could not be read whole; see memdeck history sources."
        )


@command()
@click.option("--all", "everything", is_flag=True, help="List the agents without history too.")
def sources(call: Call, everything: bool) -> None:
    """List the agents, with counts, redactions and unread records."""
    from memdeck.history.stats import by_agent

    found = [
        agent
        for agent in by_agent()
        if everything or agent.files or agent.sessions or agent.problems
    ]
    call.show(
        [vars(agent) for agent in found],
        _source_lines(found) if found else [],
        otherwise="Nothing is indexed. Run: memdeck history index",
    )


@command()
@click.argument("references", nargs=-1, metavar="SESSION...")
@click.option("--excluded", is_flag=True, help="Every session in a folder that is now excluded.")
@click.option("--here", "only_here", is_flag=True, help="Every session of this project.")
@date_options
@dry_run_option
@click.option("--yes", is_flag=True, help="Do not ask.")
def forget(
    call: Call,
    references: tuple[str, ...],
    excluded: bool,
    only_here: bool,
    since: str | None,
    before: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Erase sessions for good. No later index or import brings them back.

    A date picks this project's sessions by when they were last active.
    """
    from memdeck.curate import forgetting_sessions as forgetting
    from memdeck.curate.selection import dated
    from memdeck.history.ingest import indexing

    in_bulk = only_here or since is not None or before is not None
    if bool(references or excluded) == in_bulk:
        raise click.UsageError(
            "Give either sessions or --excluded, or --here, --since or --before."
        )
    dates = dated(since, before)
    if indexing.is_started():
        refresh(None)
    if in_bulk:
        chosen = forgetting.of_project(call.store, dates.since, dates.before)
    else:
        hidden = forgetting.excluded() if excluded else []
        chosen = list(dict.fromkeys(forgetting.find(references) + hidden))
    subject = count(len(chosen), "session")
    listed = [session_line(session, session.ended) for session in chosen]
    warnings = []
    if chosen and not dry_run:
        if in_bulk and not yes:
            confirm_erasing(subject, listed, "--dry-run lists them.")
        elif not yes and can_ask():
            click.confirm(f"Erase {subject} for good?", abort=True, err=True)
        warnings = forgetting.forget(chosen)
    erased = [f"Erased {subject}.", *map(one_line, warnings)]
    call.show(
        {"forgotten": [session.id for session in chosen], "dry_run": dry_run, "warnings": warnings},
        [*listed, f"Would erase {subject}."] if dry_run else erased,
    )
    if chosen and not dry_run:
        call.note(forgetting.UNTOUCHED)


@command()
@click.argument("path", type=click.Path(dir_okay=False))
@click.option("--here", "only_here", is_flag=True, help="Only this project's sessions.")
def export(call: Call, path: str, only_here: bool) -> None:
    """Write the history of every project as JSON Lines. PATH may be - for stdout."""
    from memdeck.history.transfer import export

    moved = export(scope(call, everywhere=not only_here), path)
    held = f"{count(moved.sessions, 'session')} and {count(moved.messages, 'message')}"
    if path != "-":
        call.show(moved.as_json(), [f"Wrote {held} to {one_line(path)}."])


@command("import")
@click.argument("path", type=click.Path(dir_okay=False))
@click.option(
    "--move",
    "moves",
    nargs=2,
    multiple=True,
    metavar="OLD NEW",
    help="A folder that has another path here. Repeatable."
    " The home folder moves by itself, and so does a repository with a clone here.",
)
def import_history(call: Call, path: str, moves: tuple[tuple[str, str], ...]) -> None:
    """Add the sessions of an export. A second run adds nothing. PATH may be - for stdin."""
    from memdeck.history.transfer import import_

    given = [(old, os.path.abspath(os.path.expanduser(new))) for old, new in moves]
    moved = import_(path, given, os.path.realpath(call.directory))
    skipped = f"; {moved.skipped:,} known, forgotten or excluded" if moved.skipped else ""
    call.show(moved.as_json(), [f"Imported {count(moved.sessions, 'session')}{skipped}."])
    if moved.missing:
        call.note(
            f"Some ran in folders that are not here: {one_line(', '.join(moved.missing[:5]))}."
            " Run this again in the clone, or with --move OLD NEW."
        )


def _source_lines(agents: list[AgentStats]) -> Iterator[str]:
    width = max(len(agent.agent) for agent in agents) + 1
    heading = "".join(f"{name:>11}" for name in _COUNTS)
    yield click.style(f"{'agent':<{width}}{heading}  checked on", dim=True)
    for agent in agents:
        numbers = "".join(f"{getattr(agent, name):>11,}" for name in _COUNTS)
        yield f"{one_line(agent.agent):<{width}}{numbers}  {agent.checked_on}"
        for file in agent.problems[:_MOST_PROBLEMS]:
            reason = file["problem"] or f"{file['unread']} unread"
            yield click.style(one_line(f"{reason}: {file['path']}"), fg="yellow")
        if (more := len(agent.problems) - _MOST_PROBLEMS) > 0:
            yield f"and {more:,} more, which --json lists"
