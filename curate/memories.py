"""Curating memories. Each function is one transaction and one undo step."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from memdeck.store import clock
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from memdeck.store.markdown import scopes
from memdeck.store.markdown.portable_paths import portable
from memdeck.store.memory import directives, flags, guards, memories, writer
from memdeck.store.memory.authority import is_closed_to, is_users_own
from memdeck.store.memory.drafts import Draft, file_name, free_name, prepare
from memdeck.store.memory.journal import YOU, Author, Step
from memdeck.store.memory.memories import PRIVATE, SHARED, Memory
from memdeck.store.memory.rows import find_duplicate
from memdeck.store.memory.writer import Saved, require_active
from memdeck.text.escape import count, shorten

References = Sequence[int | str]
_EDITABLE = ("category", "importance", "tags", "cues", "topic", "name", "description")


class Changed(NamedTuple):
    """What an action on memories did, and the undo step that takes it back."""

    summary: str
    memories: list[Memory]
    """Those that the action changed; the others were that way already."""
    step: int | None

    def as_json(self) -> dict[str, Any]:
        return {
            "ids": [memories.public_id(memory.id) for memory in self.memories],
            "summary": self.summary,
        }


def can_archive(memory: Memory, *, has_successor: bool) -> bool:
    """Whether archiving would change a memory. An archived one can still be given a successor."""
    return memory.active or memory.pending or has_successor


def archive(
    store: Store, references: References, successor: int | str | None = None, author: Author = YOU
) -> Changed:
    """Retire memories without deleting them, optionally naming the one that replaces them."""
    resolve(store, references)
    with Step(store, author) as step:
        targets = resolve(store, references)
        directives.refuse_retiring(author.origin, targets)
        link = None if successor is None else memories.get(store, successor).id
        for memory in targets:
            if link is not None and memories.leads_to(store, link, memory.id):
                raise MemdeckError(
                    f"{memories.label(link)} cannot replace {memory.label}:"
                    " the chain would form a loop.",
                    f"See the chain with `memdeck supersedes {memory.label[1:]}`.",
                )
        reason = "superseded" if link else f"archived by {author.agent or 'you'}"
        closed = [m for m in targets if m.active and is_closed_to(store, author.origin, m)]
        changed = [
            memory
            for memory in targets
            if memory not in closed
            and can_archive(memory, has_successor=link is not None)
            and step.change(memory, active=False, successor=link, reason=reason)
        ]
        summary = summarise(step, "Archived", changed)
        if closed:
            proposal = _propose_archiving(step, closed)
            summary = step.summary = f"{summary}. {proposal}" if changed else proposal
    return Changed(summary=summary, memories=changed, step=step.id)


def _propose_archiving(step: Step, closed: list[Memory]) -> str:
    """Hold back from agents the memories whose files one may not delete, and say so."""
    for memory in closed:
        step.change(memory, reviewed=False, dismissed_by=step.author.agent or "an agent")
    listed = memories.labels(memory.id for memory in closed[:20])
    return f"Held back {listed} for the user's review; the repository's files stay as they are"


def restore(store: Store, references: References) -> Changed:
    """Make archived memories active again. One whose successor is active is flagged with it."""
    resolve(store, references)
    with Step(store) as step:
        changed = [memory for memory in resolve(store, references) if not memory.active]
        replacements = [memories.latest_version(store, memory).id for memory in changed]
        for memory in changed:
            if not memory.directive and (same := find_duplicate(store, memory.text, memory.scope)):
                raise MemdeckError(
                    f"{memory.label} has the same text as the active {same.label}.",
                    f"Keep {same.label}, or archive it first.",
                )
            name = free_name(store, memory.name, memory.scope, chosen=True)
            wanted = {"reviewed": True, "renewed": clock.now()}  # so that no rule archives it again
            step.change(memory, active=True, successor=None, reason="", name=name, **wanted)
        for memory, latest in zip(changed, memories.by_ids(store, replacements), strict=True):
            if latest.active and latest.id != memory.id:
                flags.flag(store, memory.id, latest.id, flags.RESTORED)
        summary = summarise(step, "Restored", changed)
    return Changed(summary=summary, memories=changed, step=step.id)


def pin(store: Store, references: References, pinned: bool = True) -> Changed:
    """Pin memories, or with `pinned` false unpin them."""
    resolve(store, references)
    with Step(store) as step:
        targets = active(store, references)
        changed = [m for m in targets if step.change(m, pinned=pinned, **_accepting(m, pinned))]
        summary = summarise(step, "Pinned" if pinned else "Unpinned", changed)
    return Changed(summary=summary, memories=changed, step=step.id)


def shift_importance(store: Store, references: References, by: int) -> Changed:
    """Raise or lower memories' importance, leaving out any that would go beyond 1 to 5."""
    with Step(store) as step:
        changed = [
            memory
            for memory in active(store, references)
            if 1 <= memory.importance + by <= 5
            and step.change(
                memory, importance=memory.importance + by, rated=True, **_accepting(memory, by > 0)
            )
        ]
        verb = "Raised" if by > 0 else "Lowered"
        detail = f" to importance {changed[0].importance}" if len(changed) == 1 else ""
        summary = summarise(step, verb, changed, detail)
    return Changed(summary=summary, memories=changed, step=step.id)


def _accepting(memory: Memory, is_promoted: bool) -> dict[str, Any]:
    """Whoever pins or raises a memory of the repository's accepts it, but not whoever lowers it."""
    return {"reviewed": True} if is_promoted and not is_users_own(memory) else {}


def edit(store: Store, reference: int | str, draft: Draft) -> Saved:
    """Edit a memory. New text makes a new version, and the other fields change in place."""
    draft = prepare(draft)
    resolve(store, [reference])
    with Step(store) as step:
        if (memory := memories.get(store, reference)).pending:
            writer.admit(step, memory)  # whoever corrects a memory has reviewed it
        memory = require_active(store, memory.id)
        if draft.name and memory.scope != PRIVATE and draft.name != memory.name:
            draft.name = file_name(draft.name)
        if draft.name == memory.name:
            draft.name = None
        _refuse_taken_name(store, draft.name, [memory])
        if draft.text != memory.text:
            saved = writer.write(step, draft, [memory], exact=True)
            saved.outcome = writer.SUPERSEDED
        else:
            draft = portable(store, draft) if memory.scope == SHARED else draft
            given = {field: getattr(draft, field) for field in _EDITABLE}
            if declined := guards.declining(memory, draft.guard):
                given |= {**draft.guarding, "guard": None, **declined}
                guards.require_something_to_narrow(guards.triggers(memory) | draft.guarding)
            elif draft.guarding:
                given |= guards.fields_after(
                    draft.guarding, [memory], by_user=True, stays_armed=True
                )
            differing = {
                field: value
                for field, value in given.items()
                if value is not None and value != getattr(memory, field)
            }
            if differing.keys() - declined.keys() and not memory.reviewed:
                differing["reviewed"] = True
            if "importance" in differing:
                differing["rated"] = True
            changed = step.change(memory, **differing)
            saved = Saved(outcome=writer.EDITED if changed else writer.SKIPPED, memory=memory)
        step.summary = saved.headline
    saved.step = step.id
    return saved


def editable(store: Store, reference: int | str) -> Memory:
    """The memory that a reference names. Raises unless it is active or awaits review."""
    memory = memories.get(store, reference)
    return memory if memory.pending else require_active(store, memory.id)


def is_reference(store: Store, text: str) -> bool:
    """Whether a text reads as an id, or is a memory's name."""
    if re.fullmatch(r"(#?g?\d+[,\s]*)+", text):
        return True
    return any(memories.by_name(own, text) for own in store.layers)


def merged_text(targets: Sequence[Memory]) -> str:
    """What a merge starts from: every text, so that nothing is lost unless someone removes it."""
    return "\n".join(dict.fromkeys(memory.text for memory in targets))


def merge(store: Store, references: References, draft: Draft) -> Saved:
    """Replace several memories by one, keeping all of them in its chain."""
    draft = prepare(draft)
    if len(resolve(store, references)) < 2:
        raise MemdeckError("A merge needs two or more memories.", "Name or mark another one.")
    with Step(store) as step:
        targets = active(store, references)
        if len(found := {memory.scope for memory in targets}) > 1:
            raise MemdeckError(
                f"A merge stays within one scope, and these are {' and '.join(sorted(found))}.",
                "Share or unshare them first.",
            )
        _refuse_taken_name(store, draft.name, targets)
        saved = writer.write(step, draft, targets, exact=True)
        saved.outcome = writer.MERGED
        step.summary = saved.headline
    saved.step = step.id
    return saved


def resolve(store: Store, references: References) -> list[Memory]:
    """The distinct memories that references name. Raises if one is unknown.

    Call it before a step begins too, so that an unknown id creates no store.
    """
    if not store.is_writing:
        scopes.refresh(store)
    found = (memories.get(store, reference) for reference in references)
    return list({memory.id: memory for memory in found}.values())


def active(store: Store, references: References) -> list[Memory]:
    """Like `resolve`, but it also raises if a memory is not active."""
    return [
        memory if memory.active else require_active(store, memory.id)
        for memory in resolve(store, references)
    ]


def _refuse_taken_name(store: Store, name: str | None, owners: list[Memory]) -> None:
    holder = memories.by_name(store.holding(owners[0].id), name) if name else None
    if holder is not None and holder not in owners:
        raise MemdeckError(f"{holder.label} already has the name {name}.", "Choose another name.")


def summarise(step: Step, verb: str, changed: list[Memory], detail: str = "") -> str:
    """Set the step's summary, and return a shorter one for the user."""
    if not changed:
        return "Nothing changed"
    listed = " ".join(memory.label for memory in changed)
    summary = f"{verb} {listed if len(changed) <= 5 else count(len(changed), 'memory')}{detail}"
    step.summary = f"{summary}: {shorten(changed[0].text, 200)}" if len(changed) == 1 else summary
    return summary
