"""The one writer: every save is cleaned, reconciled with the active memories and journalled."""

from __future__ import annotations

from ..text.compare import RESTATED, SAME, UNSURE, UPDATED, compare
from ..text.escape import shorten
from ..text.words import content_terms
from . import clock, flags, index, memories
from .drafts import LONGEST_NAME, MOST_CUES, MOST_TAGS, Draft, name_for, prepare, union
from .errors import MemdeckError
from .journal import YOU, Author, Step, twin
from .memories import AWAITING_REVIEW, EXTRACTED, NORMAL, Memory
from .struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .database import Store

SKIPPED = "skipped"
REINFORCED = "reinforced"
MERGED = "merged"
SUPERSEDED = "superseded"
INSERTED = "inserted"
EDITED = "edited"  # in place: anything but the text

DOUBTFUL_TAG = "from-tool-output"
_VERBS = {SKIPPED: "Already saved as", REINFORCED: "Reinforced", EDITED: "Edited"}
_CANDIDATES = 12
_MOST_TERMS = 200
_PROPOSED = "proposed as its replacement"
_MOST_FLAGS = 3


class Saved(Struct):
    outcome: str
    memory: Memory
    retired: Sequence[Memory] = ()
    flagged: Sequence[Memory] = ()
    step: int | None = None

    @property
    def summary(self) -> str:
        verb = _VERBS.get(self.outcome, "Saved")
        notes = [
            f"{phrase} {' '.join(f'#{memory.id}' for memory in group)}"
            for phrase, group in (("replaces", self.retired), ("flagged with", self.flagged))
            if group
        ]
        return f"{verb} #{self.memory.id}" + (f" ({', '.join(notes)})" if notes else "")

    @property
    def headline(self) -> str:
        return f"{self.summary}: {shorten(self.memory.text, 200)}"

    def as_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "id": self.memory.id,
            "name": self.memory.name,
            "retired": [memory.id for memory in self.retired],
            "flagged": [memory.id for memory in self.flagged],
        }


def save(store: Store, draft: Draft, author: Author = YOU) -> Saved:
    """Save a memory as a step of its own."""
    draft = prepare(draft)
    if draft.supersedes is not None:
        memories.get(store, draft.supersedes)  # before the step, which would create a store
    with Step(store, author, "remember") as step:
        saved = write(step, draft, _named(store, draft))
        step.summary = saved.headline
    saved.step = step.id
    return saved


def write(step: Step, draft: Draft, named: Sequence[Memory] = (), *, exact: bool = False) -> Saved:
    """Write a prepared draft in place of the `named` memories, and of any that it outdates.

    With `exact` the draft is a person's edit of the named ones: its fields replace theirs instead
    of adding to them, and any other memory that it resembles is only flagged.
    """
    store = step.store
    named_ids = {memory.id for memory in named}
    same = twin(store, draft.text)
    if same is not None and not (exact and same.id in named_ids):
        return _reinforce(step, same, draft, [old for old in named if old.id != same.id])
    rivals = [(old, RESTATED if exact else UPDATED, "named by the writer") for old in named]
    for old, relation, reason in _rivals(store, draft.text):
        if old.id not in named_ids:
            rivals.append((old, UNSURE if exact else relation, reason))
    retired, doubtful = _sort_out(step.author, rivals, named_ids)
    kept_age = all(relation == RESTATED for _, relation in retired)
    olds = [old for old, _ in retired]
    for old in olds:  # first, so that the successor can take the name
        step.change(old, active=False)
    memory = step.create(**_fields(store, draft, olds, exact=exact, kept_age=kept_age))
    for old, relation in retired:
        verb = "merged" if relation == RESTATED else "superseded"
        step.change(old, successor=memory.id, reason="edited" if exact and len(olds) == 1 else verb)
    for old, reason in doubtful:
        flags.flag(store, old.id, memory.id, reason)
    outcome = INSERTED if not olds else MERGED if kept_age else SUPERSEDED
    return Saved(outcome=outcome, memory=memory, retired=olds, flagged=[old for old, _ in doubtful])


def propose(step: Step, draft: Draft, named: Sequence[Memory], *, doubtful: bool) -> Saved:
    """Keep a prepared draft for review. Until then no agent gets it, and it retires nothing."""
    if same := twin(step.store, draft.text):
        return Saved(outcome=SKIPPED, memory=same)
    fields = _fields(step.store, draft, [], exact=False, kept_age=False)
    fields["tags"] = [DOUBTFUL_TAG] * doubtful
    memory = step.create(**fields, active=False, reason=AWAITING_REVIEW)
    for old in named:
        flags.flag(step.store, old.id, memory.id, _PROPOSED)
    return Saved(outcome=INSERTED, memory=memory)


def admit(step: Step, memory: Memory) -> None:
    """Make a proposed memory active, and reconcile it as the automatic write that it was."""
    store = step.store
    if same := twin(store, memory.text):
        step.change(memory, reason="merged", successor=same.id, reviewed=True)
        return
    rivals = _rivals(store, memory.text)
    tags = [tag for tag in memory.tags if tag != DOUBTFUL_TAG]
    name = free_name(store, memory.name)
    step.change(memory, active=True, reason="", reviewed=True, name=name, tags=tags)
    named = [old for old, reason in flags.partners(store, memory.id) if reason == _PROPOSED]
    rivals = [rival for rival in rivals if rival[0].id not in named]
    rivals += [(old, UPDATED, _PROPOSED) for old in memories.by_ids(store, named)]
    retired, doubtful = _sort_out(Author(origin=EXTRACTED), rivals, set(named))
    absorb(step, memory, [old for old, _ in retired], "superseded")
    for old, reason in doubtful:
        flags.flag(store, old.id, memory.id, reason)


def absorb(step: Step, winner: Memory, losers: Sequence[Memory], reason: str, **more: Any) -> bool:
    """Retire memories in favour of a stored one, which takes what a successor takes."""
    for loser in losers:
        step.change(loser, active=False, successor=winner.id, reason=reason)
    group = (winner, *losers)
    fields = {
        "importance": max(more.pop("importance", 1), *(memory.importance for memory in group)),
        "pinned": any(memory.pinned for memory in group),
        "tags": union(*(memory.tags for memory in group), more.pop("tags", ()), most=MOST_TAGS),
        "cues": union(*(memory.cues for memory in group), more.pop("cues", ()), most=MOST_CUES),
        "topic": next(filter(None, [*(m.topic for m in group), more.pop("topic", "")]), ""),
        "created": min(m.created for m in (group if reason == "merged" else [winner])),
        "renewed": max(winner.renewed, _last_used(step.store, losers)),
        "rated": any(memory.rated for memory in group),
        **more,
    }
    differing = {name: value for name, value in fields.items() if value != getattr(winner, name)}
    return step.change(winner, **differing)


def protection(memory: Memory) -> str:
    """What a memory is that automatic work may not retire; nothing if it may."""
    if memory.origin != EXTRACTED:
        return "a manual save"
    return "a critical memory" if memory.importance == 5 or memory.pinned else ""


def require_active(store: Store, reference: int | str) -> Memory:
    memory = memories.get(store, reference)
    if memory.active:
        return memory
    if memory.pending:
        raise MemdeckError(f"#{memory.id} awaits review.", "Accept it first.")
    latest = memories.chain(store, memory)[0]
    if latest.active:
        raise MemdeckError(
            f'#{memory.id} has been replaced by #{latest.id} "{shorten(latest.text, 80)}".',
            f"Use #{latest.id}, or restore #{memory.id} first.",
        )
    raise MemdeckError(f"#{memory.id} is archived.", "Restore it first.")


def free_name(store: Store, name: str) -> str:
    """The name, with a number added if an active memory has it."""
    free, number = name, store.value("SELECT max(id) FROM memories")
    while memories.by_name(store, free):
        number += 1
        free = f"{name[: LONGEST_NAME - len(str(number)) - 1]}-{number}"
    return free


def _named(store: Store, draft: Draft) -> list[Memory]:
    """The memories that the writer says it replaces, by id or by taking their name."""
    named = [] if draft.supersedes is None else [require_active(store, draft.supersedes)]
    holder = memories.by_name(store, draft.name) if draft.name else None
    return named if holder is None or holder in named else [holder, *named]


def _rivals(store: Store, text: str) -> list[tuple[Memory, str, str]]:
    near = memories.by_ids(
        store, index.nearest(store, list(content_terms(text))[:_MOST_TERMS], _CANDIDATES)
    )
    judged = ((old, *compare(old.text, text)) for old in near)
    return [rival for rival in judged if rival[1] in (SAME, RESTATED, UPDATED, UNSURE)]


def _sort_out(
    author: Author, rivals: list[tuple[Memory, str, str]], named: set[int]
) -> tuple[list[tuple[Memory, str]], list[tuple[Memory, str]]]:
    """Which rivals are retired, with the relation, and which are flagged, with the reason."""
    retired, doubtful = [], []
    # Facts that stood side by side are a series; one new fact does not outdate them all.
    series = sum(relation == UPDATED and old.id not in named for old, relation, _ in rivals) > 1
    for old, relation, reason in rivals:
        if relation == UNSURE or (series and relation == UPDATED and old.id not in named):
            doubtful.append((old, reason))
        elif author.origin == EXTRACTED and protection(old):
            doubtful.append((old, f"would replace {protection(old)}"))
        else:
            retired.append((old, relation))
    return retired, doubtful[:_MOST_FLAGS]


def _fields(
    store: Store, draft: Draft, olds: list[Memory], *, exact: bool, kept_age: bool
) -> dict[str, Any]:
    """A successor takes the higher importance, the tags and cues of both, and the old topic."""
    importance = max((old.importance for old in olds), default=draft.importance or NORMAL)
    if draft.importance is not None:
        importance = draft.importance if exact else max(importance, draft.importance)
    old_tags = () if exact and draft.tags is not None else [old.tags for old in olds]
    old_cues = () if exact and draft.cues is not None else [old.cues for old in olds]
    old_topic = next((old.topic for old in olds if old.topic), "")
    now = clock.now()
    return {
        "text": draft.text,
        "name": free_name(store, draft.name or _inherited_name(olds) or name_for(draft.text)),
        "description": draft.description or "",
        "category": draft.category or (olds[0].category if olds else "note"),
        "importance": importance,
        "pinned": any(old.pinned for old in olds),
        "rated": any(old.rated for old in olds),
        "tags": union(*old_tags, draft.tags or (), most=MOST_TAGS),
        "cues": union(draft.cues or (), *old_cues, most=MOST_CUES),
        "topic": draft.topic if exact and draft.topic is not None else draft.topic or old_topic,
        "created": min((old.created for old in olds if kept_age), default=now),
        "updated": now,
        "renewed": _last_used(store, olds),
        "source": draft.source,
    }


def _last_used(store: Store, olds: Sequence[Memory]) -> float:
    """A successor that keeps their age must not look as if it had never been shown."""
    shown = f"SELECT last FROM usage WHERE memory IN ({memories.id_list(old.id for old in olds)})"
    return max([0.0, *(old.renewed for old in olds), *(store.column(shown) if olds else ())])


def _inherited_name(olds: list[Memory]) -> str | None:
    """Only a chosen name passes on. One made from the old words could state the old value."""
    return next((old.name for old in olds if not _has_made_name(old)), None)


def _has_made_name(memory: Memory) -> bool:
    made = name_for(memory.text)
    return memory.name.startswith(made) and not memory.name[len(made) :].strip("-0123456789")


def _reinforce(step: Step, same: Memory, draft: Draft, named: list[Memory]) -> Saved:
    retired, doubtful = _sort_out(
        step.author, [(old, UPDATED, "") for old in named], {old.id for old in named}
    )
    olds = [old for old, _ in retired]
    for old, reason in doubtful:
        flags.flag(step.store, old.id, same.id, reason)
    automatic = step.author.origin == EXTRACTED
    given: dict[str, Any] = {"importance": draft.importance, "tags": draft.tags, "cues": draft.cues}
    given |= {"topic": draft.topic, "name": None if doubtful else draft.name}
    if automatic and not olds:  # hearing a fact again must not inflate it
        given = {"cues": None if same.cues else draft.cues}
    elif not automatic and same.origin == EXTRACTED:
        given["origin"] = step.author.origin  # so that automatic work now leaves it alone
    more = {name: value for name, value in given.items() if value}
    changed = absorb(step, same, olds, "superseded", **more)
    outcome = SUPERSEDED if olds else REINFORCED if changed else SKIPPED
    return Saved(outcome=outcome, memory=same, retired=olds, flagged=[old for old, _ in doubtful])
