"""What a session, or a subagent, is told at its start."""

from __future__ import annotations

import os

from ..agents.event import Voice
from ..plan import directives, handoff, plans
from ..store import clock, deliveries, feed, generated, memories, notes, retired, sessions, topics
from ..store.deliveries import Delivery
from ..store.files import PROGRESS, history_path
from ..store.memories import Memory
from ..store.modes import MODES
from ..store.named_files import Checkout
from ..text.escape import count
from . import reminders, wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ..store.database import Store

MOST_CHARACTERS = 9_900  # or less, for an agent that passes on less
_MARGIN = 100
_AS_WRITTEN = Voice(has_subagents=True)
_SHARES = {
    "directives": 1_000,
    "topics": 1_500,
    "critical": 1_500,
    "recent": 2_000,
    "notes": 800,
    "history": 900,
    "index": 1_500,
    "handoff": 1_500,
}
_IN_TURN = ("directives", "handoff", "critical", "recent", "index")
_MOST_TOPICS = 12
_MOST_NOTES = 5
_ROOM_FOR_MORE = 30  # the line that says how many were left out
_MOST_CRITICAL = 100
_MOST_RECENT = 20
_RECENT_IN_FULL = 5
_MOST_INDEXED = 60
_INDEX_LINE = 110


class Layer:
    """Lines under one heading. An entry that does not fit is skipped, never the layer."""

    def __init__(
        self, name: str, heading: str, placed: set[int], voice: Voice, checkout: Checkout
    ) -> None:
        self.name = name
        self.voice = voice
        self.heading = wording.spoken(heading, voice)
        self.lines: list[str] = []
        self.ids: list[int] = []
        self.in_full: list[int] = []
        self.cut = 0
        self.size = 0
        self._placed = placed
        self._checkout = checkout

    def add(self, memory: Memory, word: Callable[[Memory], str], room: int) -> bool:
        """Add a memory that no layer has yet, if the layer then takes no more than `room`."""
        if memory.id in self._placed:
            return False
        if not self.add_line(word(memory) + wording.gone(self._checkout.gone(memory)), room):
            return False
        self.ids.append(memory.id)
        self._placed.add(memory.id)
        if word is wording.in_full:
            self.in_full.append(memory.id)
        return True

    def add_line(self, line: str, room: int) -> bool:
        line = wording.spoken(line, self.voice)
        size = (self.size or self.measure(self.heading) + _ROOM_FOR_MORE) + self.measure(line)
        if size <= room:
            self.size = size
            self.lines.append(line)
        return size <= room

    def measure(self, line: str) -> int:
        return self.voice.size(wording.spoken(line, self.voice)) + 1

    def fill(self, lines: Iterable[str], room: int) -> None:
        self.cut += sum(not self.add_line(line, room) for line in lines)

    def render(self) -> list[str]:
        if not self.lines:
            return []
        return [self.heading, *self.lines, *([wording.more(self.cut)] if self.cut else [])]

    def record(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "size": self.size,
            "ids": self.ids,
            "cut": self.cut,
            "entries": len(self.lines),
        }


def session_start(
    store: Store,
    agent: str = "",
    name: str = "",
    *,
    compacted: bool = False,
    voice: Voice = _AS_WRITTEN,
) -> Delivery:
    """For the session that an agent calls by that name."""
    session = sessions.number(store, agent, name)
    active = memories.count_visible(store)
    placed: set[int] = set()
    checkout = Checkout(store)
    layers = {own: Layer(own, wording.HEADINGS[own], placed, voice, checkout) for own in _SHARES}
    footer = [wording.HOW_TO_SAVE, wording.HOW_TO_PLAN, *[wording.WHEN_TO_LOOK] * voice.hides_tools]
    if store.is_global:  # outside a project there is no plan
        footer.remove(wording.HOW_TO_PLAN)
    if active:
        last_save = clock.local(memories.last_saved(store), "%Y-%m-%d")
        footer += [wording.HOW_TO_USE, wording.totals(active, last_save)]
        if failures := sum(clock.now() - e.time < clock.DAY for e in feed.unseen_errors(store)):
            footer.append(wording.FAILURES.format(failures=count(failures, "failure")))
    footer = [wording.spoken(line, voice, ours=True) for line in footer]
    fixed = voice.size(wording.frame(wording.START, *footer)) + 1
    free = min(MOST_CHARACTERS, voice.most - _MARGIN) - fixed
    shares = {own: share * free // (MOST_CHARACTERS - fixed) for own, share in _SHARES.items()}

    def room(own: str) -> int:
        """All but what others have taken and the shares still owed, so unused room passes on."""
        owed = _IN_TURN[_IN_TURN.index(own) + 1 :]
        left = free - sum(layer.size for layer in layers.values())
        return max(left - sum(shares[n] for n in owed), min(left, shares[own]))

    def reach(own: str) -> int:
        return min(room(own), 2 * shares[own])

    subjects = topics.consolidated(store, _MOST_TOPICS)
    layers["topics"].fill(map(wording.topic_line, subjects), shares["topics"])
    if notes.may_be_told(store):
        latest = notes.latest(store, _MOST_NOTES)
        telling = (note for note in latest if not retired.only_points(note.title + note.body))
        layers["notes"].fill(map(wording.note_line, telling), shares["notes"])
    if not compacted and os.path.exists(history_path()):
        from .past import digest

        layers["history"].fill(digest(store, name), shares["history"])
    _fill_directives(store, layers["directives"], reach("directives"))
    _fill_handoff(store, layers["handoff"], reach("handoff"), session, compacted)
    _fill_critical(store, layers["critical"], room("critical"))
    _fill_recent(store, layers["recent"], room("recent"), placed)
    _fill_index(store, layers["index"], reach("index"), placed)
    layers["index"].cut = active - len(placed)

    lines = [line for layer in layers.values() for line in layer.render()]
    return Delivery(
        occasion=deliveries.START,
        text=wording.frame(*[wording.START] * bool(lines), *lines, *footer),
        shown=layers["critical"].in_full + layers["recent"].in_full,
        layers=[
            *(layer.record() for layer in layers.values()),
            {
                "name": "footer",
                "size": sum(map(layers["index"].measure, footer)),
                "ids": [],
                "cut": 0,
            },
        ],
    )


def resumed(store: Store, voice: Voice = _AS_WRITTEN) -> Delivery | None:
    """A resumed session still has all the rest in view."""
    layer = Layer("directives", wording.HEADINGS["directives"], set(), voice, Checkout(store))
    _fill_directives(store, layer, 2 * _SHARES["directives"])
    text = wording.frame(*layer.render())
    return (
        Delivery(occasion=deliveries.START, text=text, layers=[layer.record()])
        if layer.lines
        else None
    )


def subagent_start(store: Store, voice: Voice = _AS_WRITTEN) -> Delivery | None:
    layer = Layer("critical", wording.SUBAGENT, set(), voice, Checkout(store))
    _fill_critical(store, layer, MOST_CHARACTERS // 2)
    if not layer.lines:
        return None
    text = wording.frame(*layer.render())
    return Delivery(
        occasion=deliveries.SUBAGENT, text=text, shown=layer.in_full, layers=[layer.record()]
    )


def _fill_directives(store: Store, layer: Layer, room: int) -> None:
    listed = directives.listed(store, directives.ACTIVE)
    listed.sort(key=lambda directive: directive.kind != "constraint")
    layer.fill(map(wording.directive_line, listed), room)


def _fill_handoff(
    store: Store, layer: Layer, room: int, session: int | None, compacted: bool
) -> None:
    """After compaction a session gets its own. A new one gets this checkout's latest."""
    own = (
        (handoff.of_session(store, session) if session else None)
        if compacted
        else handoff.latest(store)
    )
    plan = plans.live(store)
    lines, closing = reminders.handoff_lines(own, plan, compacted=compacted), []
    if lines and not compacted:
        is_open = bool(own and own.open_todos) or bool(plan and (plan.unfinished or plan.unrefined))
        closing.append(reminders.resume_line(own, plan))
        if store.settings["ack"] == "always" or (store.settings["ack"] == "auto" and is_open):
            closing.append(_where_to_read(store, own) + wording.ACK)
    layer.fill(lines, room - sum(map(layer.measure, closing)))
    layer.fill(closing, room)


def _where_to_read(store: Store, own: handoff.Handoff | None) -> str:
    """The agent is sent to the file only when that has just been written."""
    if generated.is_in_tree(store, PROGRESS):
        from ..plan.documents import write_progress

        try:
            write_progress(store)
            return wording.READ_PROGRESS
        except OSError:
            pass
    return wording.READ_HANDOFF.format(id=own.session.id if own else "")


def _fill_critical(store: Store, layer: Layer, room: int) -> None:
    for memory in memories.critical(store, _MOST_CRITICAL):
        if layer.size + len(memory.text) < room:
            layer.add(memory, wording.in_full, room)
    layer.cut = memories.count_critical(store) - len(layer.lines)


def _fill_recent(store: Store, layer: Layer, room: int, placed: set[int]) -> None:
    newest = memories.recent(store, sessions=3, importance=3, limit=_MOST_RECENT + len(placed))
    chosen = [memory for memory in newest if memory.id not in placed][:_MOST_RECENT]
    order = MODES[store.settings["mode"]].categories
    for memory in sorted(chosen, key=lambda memory: order.index(memory.category)):
        fits_in_full = len(layer.in_full) < _RECENT_IN_FULL and len(memory.text) < room // 4
        if not (fits_in_full and layer.add(memory, wording.in_full, room)):
            layer.add(memory, wording.preview, room)
    layer.cut = len(chosen) - len(layer.lines)


def _fill_index(store: Store, layer: Layer, room: int, placed: set[int]) -> None:
    """The project's leave up to a third of the room to the global ones, which follow."""
    found = [memories.deliberate_first(own, len(placed) + _MOST_INDEXED) for own in store.layers]
    wider = [memory for listed in found[1:] for memory in listed if memory.id not in placed]
    kept = min(room // 3, _INDEX_LINE * len(wider))
    for listed, most in ((found[0], room - kept), (wider, room)):
        for memory in listed:
            if layer.size < most - 60:
                layer.add(memory, wording.index_line, most)
