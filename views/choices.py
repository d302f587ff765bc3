"""What the help, the palette and the other pickers list."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass

from ..consolidate.backends import DESCRIPTIONS
from ..store import clock, journal, memories, sessions
from ..store.database import Store
from ..store.search import search
from ..store.settings import KEYS
from ..text.escape import shorten
from .actions import ACTIONS, spell, unavailable
from .projects import Known
from .query import parse
from .styled import Column, Line, Role, Row, plain

COLUMNS = (Column("lead", 12), Column("text"))


@dataclass(frozen=True)
class Choice:
    kind: str
    value: str
    lead: Line
    text: Line

    @property
    def row(self) -> Row:
        return [self.lead, self.text]


def matching(choices: Iterable[Choice], typed: str) -> list[Choice]:
    """Those that hold every word; failing that, those that hold its letters in order."""
    listed = [(choice, f"{plain(choice.text)} {plain(choice.lead)}".lower()) for choice in choices]
    words = typed.lower().split()
    found = [pair for pair in listed if all(word in pair[1] for word in words)]
    if words:
        found.sort(key=lambda pair: f" {pair[1]}".find(f" {words[0]}") % 1000)
    found = found or [pair for pair in listed if _in_order("".join(words), pair[1][:24])]
    return [choice for choice, _ in found]


def _in_order(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def actions(screen: str, first: Iterable[str] = (), *, in_browser: bool = False) -> list[Choice]:
    """Every action, those of the focused pane first."""
    listed = []
    for name in dict.fromkeys((*(hint.partition("=")[0] for hint in first), *ACTIONS)):
        action = ACTIONS[name]
        why = unavailable(action, screen, in_browser=in_browser)
        lead: Line = [(" ".join(map(spell, action.keys)), "dim" if why else "key")]
        text: Line = [
            (f"{shorten(action.help, 54 - len(why))} ({why})", "dim") if why else (action.help, "")
        ]
        listed.append(Choice("action", name, lead, text))
    return listed


def found_in(store: Store, typed: str) -> list[Choice]:
    """The memories and the sessions that match."""
    if not typed.strip():
        return []
    asked = parse(typed)
    found = memories.by_ids(store, asked.ids or search(store, asked.query(), 20))
    listed = [
        Choice(
            "memory",
            str(memory.id),
            [(f"{memory.label}", "accent")],
            [(shorten(memory.text, 200), "")],
        )
        for memory in found
    ]
    return listed + [
        Choice("session", str(s.id), [(f"{s.agent} {clock.age(s.seen)}", "info")], [(s.title, "")])
        for s in sessions.latest(store, 500)
        if all(word in s.title.lower() for word in typed.lower().split())
    ]


def projects(known: list[Known]) -> list[Choice]:
    names = [project.name for project in known]
    listed = []
    for project in known:
        parent = os.path.dirname(project.root).replace(os.path.expanduser("~"), "~", 1)
        ambiguous = names.count(project.name) > 1 or len(project.name) > COLUMNS[0].width
        place: Line = [(f"{os.path.join(parent, project.name)}  ", "")] if ambiguous else []
        listed.append(
            Choice("project", project.root, [(project.name, "strong")], place + project.state)
        )
    return listed


def steps(store: Store) -> list[Choice]:
    return [
        Choice(
            "redo" if step.undone else "undo",
            str(step.id),
            [(f"{clock.age(step.time):>3} {step.author}", "dim")],
            [("undone ", "warn"), (step.summary, "dim")] if step.undone else [(step.summary, "")],
        )
        for step in journal.steps(store, 500)
    ]


def settings(store: Store) -> list[Choice]:
    listed = []
    for name, key in KEYS.items():
        for value in () if name == "llm.backend" else key.choices:
            role: Role = "good" if store.settings[name] == value else ""
            text: Line = [(f"{'●' if role else '○'} {value:<9}", role), (key.summary, "dim")]
            listed.append(Choice("setting", f"{name} {value}", [(name, "key")], text))
    return listed


def backends(store: Store) -> list[Choice]:
    current = store.settings["llm.backend"]
    return [
        Choice(
            "backend", name, [(f"{'●' if name == current else '○'} {name}", "key")], [(text, "")]
        )
        for name, text in DESCRIPTIONS.items()
    ]


def themes(names: Iterable[str], current: str) -> list[Choice]:
    return [
        Choice("theme", name, [("●" * (name == current), "good")], [(name, "")]) for name in names
    ]
