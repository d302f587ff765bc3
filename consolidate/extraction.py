"""One extraction: gather, ask the model or the rules, and store it all in one transaction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..store import (
    archives,
    clock,
    feed,
    memories,
    notes,
    overview,
    sessions,
    tasks,
    topics,
    withdrawal,
    writer,
)
from ..store.database import Store
from ..store.drafts import Draft, prepare
from ..store.errors import MemdeckError
from ..store.feed import Entry
from ..store.forgotten import Forgotten
from ..store.journal import Author, Step
from ..store.memories import EXTRACTED, USER
from ..store.notes import Note
from ..store.retired import retired_from
from ..store.rows import versions_of
from ..store.tasks import Task
from ..store.writer import Saved
from ..text.escape import count, inert, shorten
from . import by_rules, keywords
from .findings import Finding, Findings
from .material import Material, gather, held
from .noise import is_noise

if TYPE_CHECKING:
    from .model import Model


def run_task(store: Store, task: Task, model: Model | None) -> int:
    """Extract what a task's trigger calls for, and finish the task. Returns the memories saved."""
    whole = task.trigger != tasks.TURN
    session = sessions.get(store, task.session)
    rules_only = model is not None and not store.settings.has_model_for(session.agent)
    model = None if rules_only else model
    allowed = feed.FOR_MODEL if model and not model.at_once else feed.HELD
    material = gather(store, session, whole=whole, allowed=allowed)
    if material.is_empty:
        findings = Findings()
    elif model:
        findings = _ask(store, model, material, whole=whole)
    else:
        findings = by_rules.extract(store, material)
    with store:
        saved = _store(store, material, findings, by_a_model=model is not None)
        if rules_only:
            feed.stop_waiting(store, [entry.id for entry in material.observations])
        if whole:
            _save_session(store, task, material, findings.summary)
        tasks.finish(store, task)
    if whole:
        overview.write(store)
    return len(saved)


def run_waiting(store: Store, model: Model | None) -> Iterator[int]:
    """Extract all that waits, a batch at a time, yielding the memories saved from each."""
    unseen = """SELECT session FROM feed INDEXED BY feed_waiting WHERE waiting
        AND id > (SELECT extracted FROM sessions WHERE sessions.id = session)
        GROUP BY session HAVING max(waiting) <= ?"""
    # The rules would mark as read what is waiting for a model that is only skipped this once.
    for_rules = feed.HELD if store.settings.has_model else feed.FOR_MODEL
    for session in [] if model else store.column(unseen, (for_rules,)):
        turn = Task(id=0, time=0, trigger=tasks.TURN, session=session)
        yield run_task(store, turn, None)
    while model and (material := held(store)):
        if not store.settings.has_model_for(material.session.agent):
            turn = Task(id=0, time=0, trigger=tasks.TURN, session=material.session.id or None)
            yield run_task(store, turn, None)
            with store:
                feed.stop_waiting(store, [entry.id for entry in material.observations])
            continue
        findings = _ask(store, model, material, whole=True)
        with store:
            saved = _store(store, material, findings, by_a_model=True)
        yield len(saved)


def _ask(store: Store, model: Model, material: Material, *, whole: bool) -> Findings:
    from . import by_model  # the rules need none of its imports

    return by_model.extract(store, model, material, whole=whole)


def _store(
    store: Store, material: Material, findings: Findings, *, by_a_model: bool
) -> list[Saved]:
    session = material.session
    author = Author(origin=EXTRACTED, agent=session.agent, session=session.id or None)
    read = len(material.observations)
    with Step(store, author, "extract") as step:
        results = (_write(step, finding) for finding in findings.memories)
        saved = [result for result in results if result and result.outcome != writer.SKIPPED]
        step.summary = _headline(saved, read)
    for result in saved:
        retired = [old.id for old in result.retired]
        _log(store, material, "remember", result.headline, [result.memory.id, *retired])
    noted = list(filter(None, (*findings.notes, findings.summary)))
    gone = retired_from(store, session.id) if noted else []
    for note in noted:
        note.session, note.entry = author.session, note.entry or material.last_entry
        withdrawal.from_note(note, gone)
        notes.add(store, note)
    store.rows(
        "UPDATE sessions SET extracted = max(extracted, ?) WHERE id = ?",
        (material.through, session.id),
    )
    if by_a_model:
        feed.stop_waiting(store, [entry.id for entry in material.observations])
        if not saved and not material.is_empty:
            _log(store, material, "extract", _headline([], read), [])
    return saved


def _write(step: Step, finding: Finding) -> Saved | None:
    store = step.store
    try:
        draft = prepare(finding.draft)
    except MemdeckError:
        return None
    if draft.text in Forgotten(store):
        return None
    if is_noise(draft.text) or _was_turned_down(step, draft, stated=finding.stated):
        return None
    named = [old for old in memories.by_ids(store, [int(draft.supersedes or 0)]) if old.active]
    if finding.doubtful or store.settings["capture"] == "review":
        return writer.propose(step, draft, named, doubtful=finding.doubtful)
    return writer.write(step, draft, named)


def _was_turned_down(step: Step, draft: Draft, *, stated: bool) -> bool:
    """Whether this text was archived or corrected before. A value may change back, though."""
    for old in versions_of(step.store, draft.text):
        if old.active or old.reason == memories.AGED_OUT:
            continue
        if old.successor is None or old.reason not in ("superseded", "contradicted"):
            return True
        successor = memories.get(step.store, old.successor)
        said_again = stated and (draft.source or 0) > (successor.source or 0)
        if not said_again and (successor.origin == USER or old.session == step.author.session):
            return True
    return False


def _headline(saved: list[Saved], observations: int) -> str:
    retired = [f"#{old.id}" for result in saved for old in result.retired]
    pending = sum(not result.memory.active for result in saved)
    return (
        count(len(saved), "memory")
        + (
            f" from {count(observations, 'observation')}"
            if observations
            else " from the conversation"
        )
        + (f", retired {' '.join(retired)}" if retired else "")
        + (f", {pending} to review" if pending else "")
    )


def _log(store: Store, material: Material, label: str, text: str, ids: list[int]) -> None:
    session = material.session
    entry = Entry(kind=feed.ANNOUNCE, label=label, text=text, memories=ids, untold=label == "save")
    entry.agent, entry.session = session.agent, session.id or None
    feed.append(store, entry)


def _save_session(store: Store, task: Task, material: Material, summary: Note | None) -> None:
    """The summary, the keywords and the archive of all that happened since the last save."""
    session = material.session
    record = feed.select(
        store,
        "WHERE session = ? AND id > ? AND id <= ? AND kind != ? ORDER BY id",
        (session.id, session.saved or 0, material.through, feed.ANNOUNCE),
    )
    store.rows(
        "UPDATE sessions SET saved = ?, transcript_saved = ? WHERE id = ?",
        (material.through, material.transcript_size, session.id),
    )
    if not (record or material.conversation):
        return
    gone = retired_from(store, session.id)
    if summary is None:
        summary = by_rules.summarise(material, record)
        summary.session, summary.entry = session.id, record[-1].id if record else None
        withdrawal.from_note(summary, gone)
        notes.add(store, summary)
    topics.add_keywords(store, keywords.in_session(e.text for e in record or material.conversation))
    made = store.column(
        "SELECT id FROM memories WHERE active AND session = ?1 AND updated >"
        " coalesce((SELECT max(written) FROM archives WHERE session = ?1), 0) ORDER BY id",
        (session.id,),
    )
    spoken = material.conversation or [entry for entry in record if not entry.tool]
    messages = material.messages or len(spoken)
    text = withdrawal.without(_archive(task, material, summary, spoken, made), gone)
    text = Forgotten(store).without(text)
    archives.add(
        store, session.id, task.trigger, task.time, text, messages=messages, memories=len(made)
    )
    counts = f"{count(messages, 'message')}, {count(len(made), 'memory')}"
    _log(store, material, "save", f"{task.trigger}: {counts}", [])


def _archive(
    task: Task, material: Material, summary: Note, spoken: list[Entry], made: list[int]
) -> str:
    """Memories are named by id only, since they may be retired later."""
    session = material.session
    fields = {
        "Session": f"{session.agent} {session.name}",
        "Saved": f"{clock.local(task.time, '%Y-%m-%d %H:%M')}, at {task.trigger}",
        "Branch": session.branch,
        "Request": summary.title,
        "Done": summary.body,
        "Next steps": summary.next_steps,
        "Compacted": material.compacted,
        "Memories": " ".join(f"#{number}" for number in made),
        "Transcript": session.transcript,
    }
    lines = [f"# {inert(shorten(summary.title, 80))}", ""]
    lines += [f"- **{name}:** {inert(value)}" for name, value in fields.items() if value]
    lines += ["", "## Conversation", ""]
    for entry in spoken[-200:]:
        lines += [
            f"**{'User' if entry.kind == feed.PROMPT else 'Agent'}:** {inert(entry.text)}",
            "",
        ]
    return "\n".join(lines)
