"""What a session, or a subagent, is told at its start."""

from __future__ import annotations

from ..store import clock, deliveries, memories, notes, topics
from ..store.deliveries import Delivery
from ..store.memories import Memory
from ..store.modes import MODES
from . import wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..store.database import Store

# Claude Code passes on only a preview of 10,000 or more, counted in UTF-16 units.
MOST_CHARACTERS = 9_900
_SHARES = {"topics": 1_500, "critical": 1_500, "recent": 2_000, "notes": 800, "index": 1_500}
_MOST_TOPICS = 12
_MOST_NOTES = 5
_ROOM_FOR_MORE = 30  # the line that says how many were left out
_MOST_CRITICAL = 100
_MOST_RECENT = 20
_RECENT_IN_FULL = 5
_MOST_INDEXED = 60


class Layer:
    """Lines under one heading. An entry that does not fit is skipped, never the layer."""

    def __init__(self, name: str, heading: str, placed: set[int]) -> None:
        self.name = name
        self.heading = heading
        self.lines: list[str] = []
        self.ids: list[int] = []
        self.in_full: list[int] = []
        self.cut = 0
        self.size = 0
        self._placed = placed

    def add(self, memory: Memory, word: Callable[[Memory], str], room: int) -> bool:
        """Add a memory that no layer has yet, if the layer then takes no more than `room`."""
        if memory.id in self._placed:
            return False
        if not self.add_line(word(memory), room):
            return False
        self.ids.append(memory.id)
        self._placed.add(memory.id)
        if word is wording.in_full:
            self.in_full.append(memory.id)
        return True

    def add_line(self, line: str, room: int) -> bool:
        size = (self.size or _size(self.heading) + _ROOM_FOR_MORE) + _size(line)
        if size <= room:
            self.size = size
            self.lines.append(line)
        return size <= room

    def render(self) -> list[str]:
        if not self.lines:
            return []
        return [self.heading, *self.lines, *([wording.more(self.cut)] if self.cut else [])]

    def record(self) -> dict[str, Any]:
        return {"name": self.name, "size": self.size, "ids": self.ids, "cut": self.cut}


def session_start(store: Store) -> Delivery:
    active = memories.count_active(store)
    # A note is the model's word too, and nobody reviews those.
    latest = [] if store.settings["capture"] == "review" else notes.latest(store, _MOST_NOTES)
    if not (active or latest):
        return Delivery(occasion=deliveries.START, text=wording.frame(wording.HOW_TO_SAVE))
    footer = [wording.HOW_TO_SAVE]
    if active:
        last_save = clock.local(memories.last_saved(store), "%Y-%m-%d")
        footer += [wording.HOW_TO_USE, wording.totals(active, last_save)]
    placed: set[int] = set()
    layers = [Layer(name, wording.HEADINGS[name], placed) for name in _SHARES]
    subjects, critical, recent, work, index = layers
    for topic in topics.consolidated(store, _MOST_TOPICS):
        subjects.cut += not subjects.add_line(wording.topic_line(topic), _SHARES["topics"])
    for note in latest:
        work.add_line(wording.note_line(note), _SHARES["notes"])

    # Each of the others may use all but the shares of those after it, so unused room passes on.
    room = (
        MOST_CHARACTERS - _size(wording.frame(wording.START, *footer)) - subjects.size - work.size
    )
    _fill_critical(store, critical, room - _SHARES["recent"] - _SHARES["index"])
    _fill_recent(store, recent, room - critical.size - _SHARES["index"], placed)
    index_room = min(room - critical.size - recent.size, 2 * _SHARES["index"])
    for memory in memories.deliberate_first(store, len(placed) + _MOST_INDEXED):
        if index.size < index_room - 60:
            index.add(memory, wording.index_line, index_room)
    index.cut = active - len(placed)

    lines = [line for layer in layers for line in layer.render()]
    return Delivery(
        occasion=deliveries.START,
        text=wording.frame(wording.START, *lines, *footer),
        shown=critical.in_full + recent.in_full,
        layers=[
            *(layer.record() for layer in layers),
            {"name": "footer", "size": sum(map(_size, footer)), "ids": [], "cut": 0},
        ],
    )


def subagent_start(store: Store) -> Delivery | None:
    layer = Layer("critical", wording.SUBAGENT, set())
    _fill_critical(store, layer, MOST_CHARACTERS // 2)
    if not layer.lines:
        return None
    text = wording.frame(*layer.render())
    return Delivery(
        occasion=deliveries.SUBAGENT, text=text, shown=layer.in_full, layers=[layer.record()]
    )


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


def _size(line: str) -> int:
    """UTF-16 units, with the newline. The codec for that is not loaded at start-up."""
    return len(line) + 1 + (0 if line.isascii() else sum(char > "\uffff" for char in line))
