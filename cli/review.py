"""The `review` command: flagged pairs, new memories and stale ones."""

from __future__ import annotations

import click

from memdeck.cli.base.common import Call, command, memory_lines
from memdeck.curate import review as queues
from memdeck.curate import stale
from memdeck.store.checks.changes import with_commit
from memdeck.store.memory import authority, flags, guards, memories
from memdeck.store.queries import listings
from memdeck.text.escape import count, one_line


@command(on_memories=True)
@click.option(
    "--new", "queue", flag_value="new", help="List what was learned or pulled, and not accepted."
)
@click.option("--stale", "queue", flag_value="stale", help="List stale memories instead.")
@click.option("--guards", "queue", flag_value="guards", help="List proposed guards instead.")
@click.option(
    "--accept",
    multiple=True,
    metavar="ID",
    help="Accept or renew one, and arm its guard. Repeatable.",
)
@click.option(
    "--accept-repository", is_flag=True, help="Accept all that the repository has brought."
)
@click.option(
    "--correct", multiple=True, metavar="ID", help="Take a stale one's correction. Repeatable."
)
@click.option("--keep", nargs=2, metavar="ID ID", help="Keep both of a pair, for good.")
@click.option("--prefer", nargs=2, metavar="ID OTHER", help="Keep ID in place of OTHER.")
def review(
    call: Call,
    queue: str | None,
    accept: tuple[str, ...],
    accept_repository: bool,
    correct: tuple[str, ...],
    keep: tuple[str, str] | None,
    prefer: tuple[str, str] | None,
) -> None:
    """List what waits for your verdict, or give one.

    With no option, lists the pairs of memories that may repeat or contradict each other. `merge`
    joins a pair, and `archive` turns a memory down.
    """
    store = call.store
    if sum(map(bool, (queue, accept, accept_repository, correct, keep, prefer))) > 1:
        raise click.UsageError("Give one of the options at a time.")
    if accept or accept_repository or correct or keep or prefer:
        if accept_repository:
            changed = queues.accept(store, authority.awaiting_acceptance(store))
        elif correct:
            changed = stale.correct(store, correct)
        elif keep:
            changed = queues.keep_both(store, [keep])
        elif prefer:
            changed = queues.keep_one(store, *prefer)
        else:
            changed = queues.accept(store, accept, arming=True)
        call.show(changed.as_json(), [changed.summary])
    elif queue == "guards":
        _list_memories(call, dict.fromkeys((memory.id for memory in guards.proposed(store)), ""))
    elif queue == "stale":
        _list_stale(call)
    elif queue:
        waiting = memories.by_ids(store, queues.new(store))
        _list_memories(call, {memory.id: queues.why_new(store, memory) for memory in waiting})
    else:
        _list_pairs(call)


def _list_memories(call: Call, reasons: dict[int, str]) -> None:
    found = memories.by_ids(call.store, list(reasons))
    lines = []
    for memory, line in zip(found, memory_lines(found, quoted=True), strict=True):
        lines.append(line)
        for remark in filter(None, (reasons[memory.id], guards.describe(memory))):
            lines.append(f"    {one_line(remark)}")
    rows = [{**memory.as_json(), "why": reasons[memory.id] or None} for memory in found]
    call.show(rows, lines, otherwise="All clear.")


def _list_stale(call: Call) -> None:
    queue = stale.listed(call.store)
    found = memories.by_ids(call.store, list(queue))
    lines = []
    for memory, line in zip(found, memory_lines(found, quoted=True), strict=True):
        entry = queue[memory.id]
        remarks = [*entry.doubts, *map(with_commit, entry.changes)] or [entry.why]
        if entry.correction:
            remarks.append(f"--correct {memory.label[1:]} makes it: {entry.correction}")
        lines += [line, *(f"    {one_line(remark)}" for remark in remarks)]
    rows = [memory.as_json() | queue[memory.id].as_json() for memory in found]
    call.show(rows, lines, otherwise="All clear.")


def _list_pairs(call: Call) -> None:
    rows, lines = [], []
    for flag in flags.open_pairs(call.store):
        pair = memories.by_ids(call.store, [flag.older, flag.newer])
        sides = {"older": pair[0].as_json(), "newer": pair[1].as_json()}
        rows.append(
            {"ids": [side["id"] for side in sides.values()], "reason": flag.reason, **sides}
        )
        lines += [
            click.style(one_line(flag.reason), fg="yellow"),
            *memory_lines(pair, quoted=True),
            "",
        ]
    call.show(rows, lines[:-1], otherwise="No pair is flagged.")
    if not call.as_json and (unseen := listings.count_new(call.store)):
        call.note(f"{unseen:,} new and not reviewed yet; --new lists them.")
    if not call.as_json and (waiting := len(guards.proposed(call.store))):
        call.note(f"{count(waiting, 'guard')} proposed and not armed yet; --guards lists them.")
