"""How a row of the feed is drawn."""

from __future__ import annotations

import os

from memdeck.store import clock
from memdeck.store.activity import feed
from memdeck.store.activity.feed import SHOWN_AS, Entry
from memdeck.store.db.connection import Store
from memdeck.store.memory import memories
from memdeck.store.memory.memories import Memory
from memdeck.store.memory.writer import tells_of_repeat
from memdeck.store.project.identity import contains
from memdeck.text.escape import shorten
from memdeck.views.core.styled import Column, Line, Role, Row, Span, highlight
from memdeck.views.memories import guarding, quotations

from .consolidation import reads_tool_calls

_NEVER = 1 << 30
_LABEL_ROLES: dict[str, Role] = {"edit": "warn", "shell": "info", "you": "strong", "error": "bad"}


SEARCHED_AS = {**SHOWN_AS, "remember": "rule, said again, to review, saved"}


def columns(place_cells: int) -> tuple[Column, ...]:
    """The feed's columns. With no cells for it, a row's project and branch are left out."""
    return (
        Column("time", 8),
        Column("where", place_cells, needs=0 if place_cells else _NEVER),
        Column("agent", 7, needs=62 + place_cells),
        Column("what", 13),
        Column("text"),
    )


def feed_row(store: Store, run: list[Entry], words: str, place: str) -> Row:
    """The row for one entry, or for a run of reads. `place` names its project or branch."""
    if not run:
        return [[], [], [], [], [("no longer kept", "dim")]]
    entry = run[-1]
    announced = entry.kind == feed.ANNOUNCE
    role = _LABEL_ROLES.get(entry.label, "accent" if announced else "dim")
    text_role: Role = {"you": role, "error": role, "read": role, "reply": role}.get(entry.label, "")
    state: Line = [("○", "dim")] if entry.waiting and reads_tool_calls(store) else []
    if entry.failed:
        state = [("✗", "bad")]
    elif entry.label == "shell":
        state = [("✓", "good")]
    label = entry.shown_label
    act: Line = [(f"{label:<12}", role), *state]
    if announced:
        act = [("▸", "dim"), (f" {label if len(label) < 12 else label.split()[0]}", role)]
    text = highlight(_reads(run) if len(run) > 1 else shorten(entry.summary, 300), words, text_role)
    if entry.label in ("remember", "recall") and (named := memories.by_ids(store, entry.memories)):
        text = _memory_text(entry, named, words)
        if entry.label == "remember":
            act = [("▸", "dim"), _kind_of_save(entry, named[0])]
    if entry.taken_back:
        text = [("(taken back) ", "dim"), *text]
    if entry.label == feed.STOPPED:
        act, text = [("■ stopped", "alarm")], _stopped_text(store, entry, words)
    time = clock.local(entry.time, "%H:%M:%S" if _is_today(entry.time) else "%d %b")
    return [[(time, "dim")], [(place, "info")], [(entry.agent or "you", "dim")], act, text]


def _stopped_text(store: Store, entry: Entry, words: str) -> Line:
    """The row's text for a stopped call: the call, and then the rules that stopped it."""
    line = highlight(shorten(entry.output, 60), words, "bad")
    for rule in memories.by_ids(store, entry.memories):
        line += [(f"  {rule.label} ", "accent"), *highlight(shorten(rule.text, 200), words)]
    return line


def _kind_of_save(entry: Entry, memory: Memory) -> Span:
    if tells_of_repeat(entry.text) and memory.said:
        return " said again", "warn"
    if memory.pending:
        return " to review", "warn"
    return (" rule", "warn") if memory.category == memories.RULE else (" saved", "accent")


def _memory_text(entry: Entry, named: list[Memory], words: str) -> Line:
    """The row's text for a save or a recall: the memory's own words, after its id."""
    recalled, first = entry.label == "recall", named[0]
    ids = " ".join(memory.label for memory in named) if recalled else first.label
    sign: Line = [] if recalled else [("~ ", "warn") if len(named) > 1 else ("+ ", "good")]
    if not recalled and tells_of_repeat(entry.text):
        sign = [("= ", "dim")]
    text = highlight(shorten(first.text, 300), words, "" if first.active else "dim")
    guard = [] if recalled else guarding.in_a_row(first)
    return [*sign, (f"{ids} ", "accent"), *guard, (quotations.repeats(first), "warn"), *text]


def _is_today(moment: float) -> bool:
    return clock.local(moment, "%Y%j") == clock.local(clock.now(), "%Y%j")


def _reads(run: list[Entry]) -> str:
    """Sum up consecutive reads by their common folder, or else by their files' names."""
    paths = list(dict.fromkeys(entry.text for entry in run))
    if len(paths) == 1:
        return f"{paths[0]} ({len(run)} times)"
    folder = os.path.dirname(paths[0])
    while folder != os.path.dirname(folder) and not all(contains(folder, path) for path in paths):
        folder = os.path.dirname(folder)
    return (
        f"{os.path.join(folder, '')} ({len(paths)} files)"
        if folder
        else f"{len(paths)} files: " + ", ".join(map(os.path.basename, paths[:8]))
    )
