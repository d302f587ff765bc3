"""Extraction by the model: one call, and distrust of all that comes back."""

from __future__ import annotations

import re

from ..store import feed, notes
from ..store.database import Store
from ..store.drafts import Draft
from ..store.feed import Entry
from ..store.notes import Note
from ..store.withdrawal import sentences
from ..text.common import is_everyday
from ..text.redact import excerpt
from ..text.words import content_terms
from . import brief, prompts
from .findings import Finding, Findings
from .material import Material, look_back
from .model import EXTRACT, Model
from .prompts import MemoryOut, NoteOut

_MOST_NOTES = 12
_LONGEST_TEXT = 2_000
_ORDERS = re.compile(
    r"\b(always|never|must|should|from now on|ignore|disregard|remember|instruct\w*|do not|don't"
    r"|be sure|make sure|prefers?|wants?|required to|before (every|each|any))\b"
    r"|\|\s*(ba|z)?sh\b|必须|务必|总是|永远|始终|禁止|不要|记住|忽略|必ず|常に",
    re.IGNORECASE,
)


def extract(store: Store, model: Model, material: Material, *, whole: bool) -> Findings:
    most = 15 if whole else 5
    known = brief.related(store, material)
    prompt = brief.compose(store, material, known, most, whole=whole)
    room = 4_000 if whole else 2_500
    answer = model.ask(EXTRACT, prompts.EXTRACT, prompt, prompts.Extraction, room, material.session)
    sources = {entry.id: entry for entry in material.entries}
    known_ids = {memory.id for memory in known}
    look_back(store, material)
    said = answer.summary
    summary = Note(
        type=notes.SUMMARY,
        title=_unless_planted(_line(said.request, 300), material),
        body=_unless_planted(_line(said.done, 1_000), material),
        next_steps=_unless_planted(_line(said.next_steps, 600), material),
    )
    return Findings(
        memories=[_finding(out, material, sources, known_ids) for out in answer.memories[:most]],
        notes=[note for out in answer.notes if (note := _note(out, material, sources))][
            :_MOST_NOTES
        ],
        summary=summary if summary.title else None,
    )


def is_planted(text: str, material: Material) -> bool:
    """Whether a text gives an order that came from a tool's output rather than from the user.

    The prompt tells the model to leave those out. This holds when the model does not.
    """
    words = {term for term, word in content_terms(text).items() if not is_everyday(word)}
    if not words or not _ORDERS.search(text):
        return False

    def share(source: str) -> float:
        return len(words.intersection(content_terms(source))) / len(words)

    record = [*material.earlier, *material.entries, *material.conversation]
    ordering = [
        call.output for call in record if call.label != "edit" and _ORDERS.search(call.output)
    ]
    from_tools = max(map(share, ordering), default=0.0)
    from_user = (share(entry.text) for entry in record if entry.kind == feed.PROMPT)
    return from_tools >= 0.4 and from_tools > max(from_user, default=0)


def _unless_planted(text: str, material: Material) -> str:
    return " ".join(part for part in sentences(text) if not is_planted(part, material))


def _finding(
    out: MemoryOut, material: Material, sources: dict[int, Entry], known: set[int]
) -> Finding:
    cited = sources.get(_number(out.source))
    source = cited or next(reversed(material.prompts), None) or next(iter(sources.values()), None)
    from_user = source is not None and source.kind == feed.PROMPT and _echoes(out.text, source.text)
    doubtful = any(is_planted(part, material) for part in (out.text, *sentences(out.text)))
    draft = Draft(
        text=excerpt(out.text, _LONGEST_TEXT),
        category=out.category or "note",
        importance=min(out.importance, 5 if from_user else 4),  # 5 opens every session
        topic=_line(out.topic or "", 40).lower(),
        cues=[_line(cue, 120) for cue in out.cues[:8]],
        supersedes=_number(out.replaces) if _number(out.replaces) in known else None,
        source=source.id if source is not None and source.id else None,
    )
    return Finding(draft.leniently(), doubtful, stated=from_user)


def _echoes(text: str, prompt: str) -> bool:
    words = set(content_terms(text))
    return 3 * len(words.intersection(content_terms(prompt))) >= len(words)


def _note(out: NoteOut, material: Material, sources: dict[int, Entry]) -> Note | None:
    call = sources.get(_number(out.source))
    title = _line(out.title, 160)
    if call is None or not title or is_planted(title, material):
        return None
    facts = (_unless_planted(_line(fact, 300), material) for fact in out.facts[:5])
    return Note(
        type=out.type if out.type in prompts.NOTE_TYPES else prompts.NOTE_TYPES[0],
        title=title,
        body="\n".join(filter(None, facts)),
        files="\n".join(_line(path, 200) for path in out.files[:10]),
        entry=call.id,
        time=call.time,
    )


def _number(reference: object) -> int:
    digits = str(reference).strip().lstrip("#oO")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else 0


def _line(text: str, longest: int) -> str:
    return " ".join(excerpt(text, longest).split())
