"""Looking at what memdeck holds and what it would do."""

from __future__ import annotations

import os
from collections.abc import Iterable

import click

from memdeck.cli.base.common import (
    LIMIT,
    Call,
    check_lines,
    command,
    field_lines,
    fit,
    text_argument,
)
from memdeck.store import clock
from memdeck.store.activity import feed
from memdeck.store.activity.feed import Entry
from memdeck.text.escape import one_line


@command(on_memories=True)
@click.argument("prompt", nargs=-1, required=True)
@click.option("--not-relevant", metavar="ID", help="Stop these words from recalling that memory.")
@click.option("--relevant", metavar="ID", help="Take that back.")
def recall(
    call: Call, prompt: tuple[str, ...], not_relevant: str | None, relevant: str | None
) -> None:
    """Show what a prompt would recall, and why.

    It runs the prompt hook's own ranking for a fresh session, and records nothing.
    """
    from memdeck.recall.trial import try_prompt

    text = text_argument(" ".join(prompt))
    if not_relevant is not None and relevant is not None:
        raise click.UsageError("Give --not-relevant or --relevant, not both.")
    if (reference := relevant if not_relevant is None else not_relevant) is not None:
        from memdeck.curate.relevance import set_for_prompt

        changed = set_for_prompt(call.store, reference, text, is_relevant=relevant is not None)
        call.show(changed.as_json(), [one_line(changed.summary)])
        return
    tried = try_prompt(call.store, text)
    candidates = tried.candidates
    lines = []
    for candidate in candidates:
        mark = click.style("✓", fg="green") if candidate.sent else "✗"
        memory, match = candidate.memory, candidate.match
        lines.append(f"{mark} {memory.label:<6} {match.score:4.1f}  {fit(memory.text, 16)}")
        why = fit(f"{candidate.reason}: {', '.join(match.told)}", 16)
        lines.append(click.style(" " * 15 + why, dim=True))
        lines += [" " * 15 + fit(change.text, 16) for change in candidate.changes]
    lines += [f"{'✗' if tried.is_off else '✓'} {'fix':<13}{fit(fix, 16)}" for fix in tried.fixes]
    call.show([candidate.as_json() for candidate in candidates], lines)
    if not (call.as_json or tried.is_off or tried.fixes or any(c.sent for c in candidates)):
        call.note("Nothing would be sent.")
    if tried.remark:
        call.note(tried.remark)


@command()
@click.argument("reference", metavar="ID")
@click.option("--depth", type=LIMIT, default=5, metavar="N", help="Entries each way (5).")
def timeline(call: Call, reference: str, depth: int) -> None:
    """Show what happened around a memory or an observation.

    ID is a memory's id or name, or an observation's id such as o31.
    """
    from memdeck.store.activity.timeline import around

    anchor, entries = around(call.store, reference, depth)
    rows = [{**entry.as_json(), "anchor": entry.id == anchor} for entry in entries]
    call.show(
        rows, _entry_lines(entries, anchor), otherwise="The feed no longer reaches back to that."
    )


@command()
@click.option("--limit", type=LIMIT, default=30, metavar="N", help="Rows at most (30).")
def observations(call: Call, limit: int) -> None:
    """List tool calls that extraction has not passed yet, newest first."""
    entries = feed.waiting(call.store, limit)
    call.show(
        [entry.as_json() for entry in entries],
        _entry_lines(entries),
        otherwise="No observations are waiting.",
    )


@command()
def stats(call: Call) -> None:
    """Count sessions, memories, topics and chains."""
    from memdeck.store.queries.stats import statistics

    counts = statistics(call.store)
    categories = ", ".join(f"{name} {number:,}" for name, number in counts["categories"].items())
    call.show(counts, field_lines({**counts, "categories": categories}.items()))


@command()
def paths(call: Call) -> None:
    """Show where memdeck keeps this project's files."""
    from memdeck.store.db.connection import Store
    from memdeck.views.status import places

    found = {
        name: {"path": path, "state": "exists" if os.path.exists(path) else "absent"}
        for name, path in places(Store.at(call.directory)).items()
    }
    call.show(found, field_lines((name, "{state}  {path}".format(**found[name])) for name in found))


@command()
@click.option("--dismiss", is_flag=True, help="Then stop warning of the failures so far.")
def status(call: Call, dismiss: bool) -> int:
    """Check the settings, the store and the wiring.

    Exits 1 if a check fails.
    """
    from memdeck.views.status import FAIL, check_all

    checks = check_all(call.directory)
    healthy = all(check.state != FAIL for check in checks)
    lines = []
    for check in checks:
        lines += check_lines(check.state, f"{check.name:<13}", check.detail, check.remedy)
    call.show({"ok": healthy, "checks": [vars(check) for check in checks]}, lines)
    if dismiss and feed.unseen_errors(call.store):
        feed.mark_errors_seen(call.store)
    return 0 if healthy else 1


@command()
def statusline(call: Call) -> None:
    """Print one line for Claude Code's status bar.

    It reads the session's JSON from stdin, and always exits 0. To turn it on, put "statusLine":
    {"type": "command", "command": "memdeck statusline"} in Claude Code's settings.json.
    """
    from memdeck.hooks.statusline import line, read_payload

    text = line(read_payload(), call.project and call.directory)
    call.show({"line": text}, [text])


def _entry_lines(entries: list[Entry], anchor: int | None = None) -> Iterable[str]:
    for entry in entries:
        label = entry.shown_label if entry.kind == feed.AUTOMATED else entry.label
        lead = (
            f"{'›' if entry.id == anchor else ' '} {entry.reference:<7} {clock.local(entry.time)}"
            f"  {one_line(entry.agent):<7} {label:<9} {'✗' if entry.failed else ' '} "
        )
        yield click.style(lead, fg="cyan") + fit(entry.summary, len(lead))
