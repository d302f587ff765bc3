"""Marking in the feed the turns that the user took back, and unlearning what came from them.

No agent tells a hook of a rewind. Only its transcript shows one.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from memdeck.agents.registry import DELETING_TURNS
from memdeck.history.db.messages import Message
from memdeck.plan import anchor, handoff, plans
from memdeck.store import clock
from memdeck.store.activity import feed, sessions
from memdeck.store.activity.feed import Entry
from memdeck.store.activity.sessions import Session
from memdeck.store.db.connection import Store
from memdeck.store.memory import memories
from memdeck.store.memory.drafts import free_name
from memdeck.store.memory.journal import Author, Step
from memdeck.store.memory.memories import SHARED, Memory
from memdeck.text.escape import count
from memdeck.text.redact.redaction import excerpt

from .conversation import LONGEST_UTTERANCE, identity

_REASON = "its turn was taken back"
_TO_ITS_HOOK = 10 * clock.MINUTE  # from a prompt's time in the transcript, if it was queued
_AT_ONCE = 2.0  # seconds, for one that was not
_TODO_TOOLS = ("todowrite", "write_todos", "update_plan")


class _Turn(NamedTuple):
    """The stretch of the feed, and of time, from one prompt up to the next."""

    first_entry: int
    next_entry: float
    began: float
    ended: float

    def has(self, time: float) -> bool:
        return self.began <= time < self.ended


def catch_up(store: Store, session: Session, written: Sequence[Message]) -> None:
    """Bring a session's feed, title, todos, plan and memories in line with its transcript."""
    if session.agent in DELETING_TURNS and not written:
        written = _from_its_store(session)
    if not written:
        return
    recorded = feed.of_session(store, session.id, feed.newest(store))
    prompts = [entry for entry in recorded if entry.kind == feed.PROMPT and not entry.tool]
    said = [message for message in written if message.kind in ("user", "automated")]
    openings = _taken_back(prompts, said)
    if session.agent in DELETING_TURNS:
        openings |= _deleted(prompts, said)
    gone, is_gone = set(), False
    for entry in recorded:
        if entry.kind == feed.PROMPT and not entry.tool:
            is_gone = entry.id in openings
        if is_gone:
            gone.add(entry.id)
    before = {entry.id for entry in recorded if entry.taken_back}
    if gone == before:
        return
    todos = [m for m in written if m.is_call and m.tool.lower() in _TODO_TOOLS]
    with store:
        feed.mark_taken_back(store, session.id, gone)
        sessions.retitle(store, session.id, (p.text for p in prompts if p.id not in gone))
        if todos and todos[-1].taken_back:
            handoff.set_todos(store, session.id, [])
        author = Author(origin=memories.EXTRACTED, agent=session.agent, session=session.id)
        _unlearn(store, author, _saved_in(store, session, prompts, gone - before))
        _learn_again(store, author, _saved_in(store, session, prompts, before - gone))
        if (plan := plans.live(store)) and plan.session == session.id:
            turns = _turns(prompts, gone - before)
            anchor.withdraw(store, lambda time: any(t.has(time) for t in turns), _REASON, author)


def _taken_back(prompts: list[Entry], said: list[Message]) -> set[int]:
    """The prompts that are taken-back messages. The same words may well have been sent again."""
    found: set[int] = set()
    for message in said:
        if message.taken_back:
            words = _identity(message)
            same = (p for p in prompts if p.id not in found and identity(p.text) == words)
            nearest = min(((abs(p.time - message.time), p.id) for p in same), default=None)
            if nearest and nearest[0] < _TO_ITS_HOOK:
                found.add(nearest[1])
    return found


def _deleted(prompts: list[Entry], said: list[Message]) -> set[int]:
    """The prompts that the agent's store no longer has, though it has a later one."""
    words = set(map(_identity, said))
    return {
        prompt.id
        for prompt in prompts
        if identity(prompt.text) not in words
        and any(message.time > prompt.time for message in said)
        and all(abs(message.time - prompt.time) > _AT_ONCE for message in said)
    }


def _identity(message: Message) -> str:
    """That of a transcript's message once it is cleaned, as the feed's prompts are."""
    return identity(excerpt(message.text, LONGEST_UTTERANCE, both_ends=True))


def _from_its_store(session: Session) -> list[Message]:
    from memdeck.history.readers import read_stored

    return [
        Message(event.position, event.time, event.kind, event.text, taken_back=event.taken_back)
        for event in read_stored(session.agent, session.name)
        if not event.call
    ]


def _turns(prompts: list[Entry], entries: set[int]) -> list[_Turn]:
    """The turns whose prompts are among these entries."""
    ends = [*((prompt.id, prompt.time) for prompt in prompts[1:]), (inf, inf)]
    return [
        _Turn(prompt.id, next_id, prompt.time, next_time)
        for prompt, (next_id, next_time) in zip(prompts, ends, strict=False)
        if prompt.id in entries
    ]


def _saved_in(
    store: Store, session: Session, prompts: list[Entry], entries: set[int]
) -> list[Memory]:
    """The memories that were learned from these entries, or that the agent saved in their turns."""
    turns = _turns(prompts, entries)

    def is_theirs(memory: Memory) -> bool:
        if memory.origin == memories.EXTRACTED:
            return memory.source in entries
        # A shared memory is a file in the work tree, and stays as the turn's other edits may.
        is_in_turn = any(t.first_entry <= (memory.source or 0) < t.next_entry for t in turns)
        return memory.origin == memories.AGENT and memory.scope != SHARED and is_in_turn

    return list(filter(is_theirs, memories.of_session(store, session.id))) if entries else []


def _unlearn(store: Store, author: Author, saved: list[Memory]) -> None:
    """Archive those that nothing else bears out, and bring back what they had replaced."""
    alone = [
        m
        for m in saved
        if m.active and len(m.said) <= 1 and not (m.reviewed or m.pinned or m.rated)
    ]
    with Step(store, author, "unlearn") as step:
        archived = [m for m in alone if step.change(m, active=False, reason=_REASON)]
        for replaced in (old for new in archived for old in memories.replaced_by(store, new)):
            _bring_back(store, step, replaced)
        step.summary = f"Archived {count(len(archived), 'memory')} from a turn that was taken back"


def _learn_again(store: Store, author: Author, saved: list[Memory]) -> None:
    """Bring back those that were archived with their turn, to which the user has returned."""
    archived = [memory for memory in saved if not memory.active and memory.reason == _REASON]
    with Step(store, author, "restore") as step:
        for memory in archived:
            _bring_back(store, step, memory)
        step.summary = f"Restored {count(len(archived), 'memory')} from a turn that stands again"


def _bring_back(store: Store, step: Step, memory: Memory) -> None:
    name = free_name(store, memory.name, memory.scope, chosen=True)
    step.change(memory, active=True, successor=None, reason="", name=name)
