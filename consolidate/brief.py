"""Laying material out for the model, within a fixed size however much there is."""

from __future__ import annotations

from collections.abc import Iterable

from ..store import feed, index, memories, topics
from ..store.database import Store
from ..store.feed import Entry
from ..store.memories import Memory
from ..text.escape import inert
from ..text.words import content_terms
from .material import MOST_OBSERVATIONS, Material

_FOR_OBSERVATIONS = 24_000
_FOR_A_TURNS_OBSERVATIONS = 12_000
_FOR_SPEECH = 8_000
_FOR_CONVERSATION = 12_000
_SHORTEST = 80
_MOST_KNOWN = 15
_ROUTINE = ("read", "search", "other")


def related(store: Store, material: Material) -> list[Memory]:
    """The memories that the work may repeat or outdate: this session's own, and the nearest."""
    own = memories.select(
        store, "WHERE active AND session = ? ORDER BY id DESC LIMIT 5", (material.session.id,)
    )
    spoken = [entry for entry in material.conversation + material.entries if not entry.tool]
    texts = [entry.text for entry in spoken[-8:]]
    texts.append(
        " ".join(entry.text for entry in material.observations[-40:] if entry.label != "read")
    )
    texts += [entry.output[-300:] for entry in material.observations if entry.failed][-3:]
    ranked = [index.nearest(store, list(content_terms(text))[:200], 6) for text in reversed(texts)]
    in_turn = [ids[place] for place in range(6) for ids in ranked if place < len(ids)]
    ids = list(dict.fromkeys([*(memory.id for memory in own), *in_turn]))
    return memories.by_ids(store, ids[:_MOST_KNOWN])


def compose(
    store: Store, material: Material, known: list[Memory], most: int, *, whole: bool
) -> str:
    """It opens with fixed text, since a CLI would take a leading slash for a command."""
    spoken = [entry for entry in material.entries if entry.kind != feed.OBSERVATION]
    told = {entry.text for entry in spoken}
    earlier = [entry for entry in material.conversation if entry.text not in told]
    room = _FOR_OBSERVATIONS if whole else _FOR_A_TURNS_OBSERVATIONS
    calls = _worth_showing(material.observations, room)
    lines = {**_fitted(spoken, _FOR_SPEECH), **_fitted(calls, room)}
    work = [lines[id(entry)] for entry in material.entries if id(entry) in lines]
    if left_out := len(material.observations) - len(calls):
        work.append(f"({left_out} more tool calls, mostly routine, are left out)")
    sections = {
        "known": [memory_line(memory) for memory in known],
        "topics": [inert(", ".join(topic.name for topic in topics.listed(store)[:30]))],
        "compacted": [inert(material.compacted)],
        "conversation": _fitted(earlier, _FOR_CONVERSATION).values(),
        "work": work,
    }
    tagged = [tag(name, body) for name, body in sections.items() if any(body)]
    return "\n".join([f"Record of the work. Return at most {most} memories.", *tagged])


def tag(name: str, lines: Iterable[str], number: int | None = None) -> str:
    opening = name if number is None else f'{name} number="{number}"'
    return "\n".join([f"<{opening}>", *lines, f"</{name}>"])


def memory_line(memory: Memory, longest: int = 500) -> str:
    return f"{memory.id}: {inert(_both_ends(memory.text, longest))}"


def _worth_showing(calls: list[Entry], room: int) -> list[Entry]:
    """If not all fit, failures go first and routine calls last; among equals, the latest."""
    most = min(MOST_OBSERVATIONS, room // (_SHORTEST + 50))
    ranked = sorted(calls, key=lambda call: (not call.failed, call.label in _ROUTINE, -call.id))
    return sorted(ranked[:most], key=lambda call: call.id)


def _fitted(entries: list[Entry], room: int) -> dict[int, str]:
    """Each entry's line, by identity. The longest are cut first, and then early ones go."""
    longest = 3_000
    while True:
        lines = {id(entry): _line(entry, longest) for entry in entries}
        if sum(map(len, lines.values())) + len(lines) <= room:
            return lines
        if longest > (_SHORTEST if entries[0].tool else 5 * _SHORTEST):
            longest = longest * 3 // 4
        else:
            drop = max(1, len(entries) // 8)
            entries = entries[:2] + entries[2 + drop :] if len(entries) > 2 else entries[1:]


def _line(entry: Entry, longest: int) -> str:
    name = {feed.PROMPT: "user", feed.REPLY: "agent"}.get(entry.kind, "tool")
    reference = f' id="{entry.reference}"' if entry.id else ""
    if name != "tool":
        return f"<{name}{reference}>{inert(_both_ends(entry.text, longest))}</{name}>"
    given = _both_ends(entry.summary, longest // 2 if entry.output else longest)
    output = f" => {_both_ends(entry.output, longest - len(given))}" if entry.output else ""
    return (
        f"<tool{reference}>{entry.label}{' FAILED' * entry.failed}: {inert(given + output)}</tool>"
    )


def _both_ends(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-(longest // 2) :]}"
