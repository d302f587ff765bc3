"""The answers of the MCP tools on memories. Lists give short rows, and `get` the full text."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memdeck.plan import documents
from memdeck.recall import wording
from memdeck.recall.remarks import Remarks
from memdeck.store import clock
from memdeck.store.activity import feed, notes, sessions, worth
from memdeck.store.activity.feed import Entry
from memdeck.store.activity.notes import Note
from memdeck.store.activity.timeline import around, find_observations
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from memdeck.store.markdown import scopes
from memdeck.store.memory import authority, guards, memories, rules
from memdeck.store.memory.drafts import Draft
from memdeck.store.memory.memories import Memory
from memdeck.store.memory.topics import listed as list_topics
from memdeck.store.memory.writer import Saved
from memdeck.store.queries import stats as counts
from memdeck.store.queries.search import Query, count, search_own
from memdeck.store.queries.search import search as find
from memdeck.text.escape import inert, shorten

from . import finding, language_hint

_ROW = 160  # columns, so that a row of CJK too stays under 100 tokens
_MOST_OBSERVATIONS = 5
_PREVIEWED = 20


def search(store: Store, words: str, limit: int) -> str:
    """Rows for the memories, notes and tool calls that match the words."""
    if not words.strip():
        return wording.NO_MATCH

    def active(query: Query) -> list[Memory]:
        if query.archived:
            raise MemdeckError("Archived memories are not searched.", "Leave out is:archived.")
        return _own_first(store, query, limit)

    found = finding.find(words, Query(), active)
    if found and finding.has_filters(words):  # which say nothing of notes and calls
        return _rows(_memory_rows(store, found), wording.NO_MATCH)
    room = max(limit // 3, limit - len(found))
    noted = notes.search(store, words, room) if notes.may_be_told(store) else []
    found = found[: limit - len(noted)]
    calls = find_observations(
        store, words, min(_MOST_OBSERVATIONS, limit - len(found) - len(noted))
    )
    rows = _memory_rows(store, found, [*map(_note_row, noted), *map(_entry_row, calls)])
    hint = language_hint.for_memories(store, words, has_found=bool(rows))
    return f"{_rows(rows, wording.NO_MATCH)}\n{hint}".rstrip()


def recent(store: Store, category: str | None, limit: int, dates: Query | None = None) -> str:
    """Rows for the newest memories, or for those between two dates."""
    dates = dates or Query()
    category = memories.known_category(category) if category else None
    wanted = Query(category=category, since=dates.since, before=dates.before)
    if dates.since is not None or dates.before is not None:
        found = _own_first(store, wanted, limit)
    elif category == memories.RULE:  # however old they are
        found = _with_repositorys(store, rules.listed(store), wanted, limit)
    else:
        own = memories.recent(store, sessions=5, limit=limit, category=category, own_only=True)
        found = _with_repositorys(store, own, wanted, limit)
    left_out = count(store, wanted) - len(found)
    rows = _memory_rows(store, found)
    if left_out:
        rows.append(wording.more(left_out))
    return _rows(rows, wording.NO_MEMORIES)


def _own_first(store: Store, query: Query, limit: int) -> list[Memory]:
    """The user's own memories that match, and then a share of the repository's."""
    if not authority.unaccepted_ids(store):
        return memories.by_ids(store, find(store, query, limit))
    own = memories.by_ids(store, find(store, Query(**vars(query), own=True), limit))
    if not _hold_every_word(store, query, own=True):  # mere likenesses hide no exact match
        exact = memories.by_ids(store, _hold_every_word(store, query, own=False)[: limit // 2])
        own = own[: limit - sum(not authority.is_held(store, memory) for memory in exact)]
    return _with_repositorys(store, own, query, limit)


def _hold_every_word(store: Store, query: Query, *, own: bool) -> list[int]:
    wanted = Query(**vars(query), own=own)
    return [number for each in store.layers for number in search_own(each, wanted, loosest=0)[0]]


def _with_repositorys(store: Store, own: list[Memory], query: Query, limit: int) -> list[Memory]:
    """The user's memories, and the repository's in the rows that are left, but half at most."""
    room = min(limit - len(own), (limit + 1) // 2)
    if room <= 0 or not authority.unaccepted_ids(store):
        return own[:limit]
    brought = memories.by_ids(store, find(store, Query(**vars(query), own=False), limit))
    return [*own, *[memory for memory in brought if not authority.is_held(store, memory)][:room]]


def would_archive(store: Store, found: list[Memory]) -> str:
    """Rows for the memories that a `forget` in bulk would archive."""
    more = [wording.more(len(found) - _PREVIEWED)] if len(found) > _PREVIEWED else []
    rows = _rows([*_memory_rows(store, found[:_PREVIEWED]), *more], wording.NO_MATCH)
    return f"{rows}\n{wording.DRY_RUN}" if found else rows


def topics(store: Store, limit: int) -> str:
    listed = list_topics(store, own_only=True)
    rows = [wording.topic_line(topic) for topic in listed[:limit]]
    more = [wording.more(len(listed) - limit)] if len(listed) > limit else []
    return _rows(rows + more, wording.NO_TOPICS)


def handoff(store: Store, session: str, agent: str) -> str:
    """A session's handoff. That it was read is recorded, as evidence for `inject-usage`."""
    scopes.require_project(store)
    text = documents.write_progress(
        store, sessions.get(store, memories.parse_number(session)).id or None
    )
    if os.path.exists(store.path):
        with store:
            read = Entry(
                kind=feed.ANNOUNCE, label=feed.HANDOFF_READ, text="read by the agent", agent=agent
            )
            feed.append(store, read)
    return wording.frame(text)


def stats(store: Store) -> str:
    numbers = counts.statistics(store)
    numbers.update(numbers.pop("categories"))
    return ", ".join(f"{name} {number}" for name, number in numbers.items())


def timeline(store: Store, reference: str) -> str:
    """Rows for what happened just before and after a memory or a tool call."""
    anchor, entries = around(store, reference)
    # These quote a memory that may be retired, or not accepted yet.
    entries = [e for e in entries if e.id == anchor or e.label not in ("remember", "curate")]
    rows = [_entry_row(entry) + (" ← this one" if entry.id == anchor else "") for entry in entries]
    return _rows(rows, wording.NO_TIMELINE)


def get(store: Store, references: list[str]) -> str:
    """Memories, notes or tool calls in full. An unknown id is an error only if all are unknown."""
    rows, missing, remarks = [], [], Remarks(store)
    for reference in dict.fromkeys(references):
        try:
            rows.append(_whole(store, reference, remarks))
        except MemdeckError as error:
            missing.append(error)
    if not rows:
        raise missing[0]
    rows.sort(key=lambda row: row.startswith(wording.FROM_REPOSITORY))
    return wording.frame(*rows, *(inert(error.cause) for error in missing))


def saved(result: Saved | None, draft: Draft) -> str:
    """What came of a save. A result of None means that it was spooled."""
    if result is None:
        return wording.SAVED_LATER
    rows = [f"{result.outcome} {result.memory.label} (name: {inert(result.memory.name)})"]
    if result.file:
        rows.append(f"It is {result.memory.scope}, in {inert(result.file)}")
    rows += [f"Replaced {wording.mention(old)}" for old in result.retired]
    wanted_a_rule = (draft.category or "").strip().lower() == memories.RULE
    if wanted_a_rule and result.memory.category != memories.RULE:
        rows.append(wording.NO_RULE)
    if guards.is_proposed(result.memory):
        rows.append(wording.GUARD_PROPOSED)
    rows += [wording.flagged(other) for other in result.flagged]
    return "\n".join(rows)


def _rows(rows: list[str], otherwise: str) -> str:
    return wording.frame(*rows) if rows else otherwise


def _memory_rows(store: Store, found: list[Memory], between: Sequence[str] = ()) -> list[str]:
    """Rows for the user's memories, then `between`, then the repository's under their label."""
    remarks, ids = Remarks(store), {memory.id for memory in found}
    own: list[str] = []
    brought: list[str] = []
    for memory in found:
        if not authority.is_held(store, memory):
            row = f"{wording.preview(memory, _ROW)} ({clock.age(memory.updated)} ago)"
            rows = own if authority.is_users_own(memory) else brought
            rows.append(row + remarks.on(memory, ids))
    return [*own, *between, *([wording.FROM_REPOSITORY, *brought] if brought else [])]


def _entry_row(entry: Entry) -> str:
    return f"{_entry_lead(entry)} {inert(shorten(entry.summary, _ROW))}"


def _entry_lead(entry: Entry) -> str:
    label = {feed.PROMPT: "user", feed.AUTOMATED: entry.shown_label}.get(entry.kind, entry.label)
    if entry.failed:
        label += ", failed"
    return f"- {entry.reference} {clock.local(entry.time)} [{label}]"


def _note_row(note: Note) -> str:
    return f"{wording.note_line(note, _ROW)} ({clock.age(note.time)} ago)"


def _whole(store: Store, reference: str, remarks: Remarks) -> str:
    if (number := feed.parse_reference(reference)) is not None:
        return _whole_entry(feed.get(store, number))
    if (number := notes.parse_reference(reference)) is not None:
        if not notes.may_be_told(store):
            raise MemdeckError("Notes are held back while capture is review.", "Go on without it.")
        note = notes.get(store, number)
        parts = {"": note.body, "files: ": note.files, "next: ": note.next_steps}
        details = [f"  {name}{inert(text)}" for name, text in parts.items() if text]
        return "\n".join([f"- {note.reference} [{note.type}] {inert(note.title)}", *details])
    memory = memories.get(store, reference)
    if memory.pending or authority.is_held(store, memory):
        raise MemdeckError(f"{memory.label} awaits the user's review.", "Go on without it.")
    if memory.reason in (memories.FILE_GONE, memories.ELSEWHERE):
        raise MemdeckError(f"{memory.label} is not in this checkout.", "Go on without it.")
    worth.count_lookup(store, memory)
    whole = _whole_memory(memory, remarks.on(memory))
    return whole if authority.is_users_own(memory) else f"{wording.FROM_REPOSITORY}\n{whole}"


def _whole_memory(memory: Memory, remark: str) -> str:
    traits = []
    if not memory.active:
        traits.append(f"NO LONGER CURRENT: {memory.fate}")
    traits.append(f"name {memory.name}")
    if memory.scope != memories.PRIVATE:
        traits.append(memory.scope)
    traits.append(f"importance {memory.importance}")
    if memory.topic:
        traits.append(f"topic {memory.topic}")
    if memory.tags:
        traits.append(f"tags {', '.join(memory.tags)}")
    if memory.directive:  # nobody has checked its quote
        traits.append(f"directive {memory.slug}")
    elif memory.quote:
        traits.append(f'the user said "{memory.quote}"')
    traits.append(f"saved {clock.local(memory.updated, '%Y-%m-%d')}")
    return f"{wording.in_full(memory)}{remark}\n  ({inert('; '.join(traits))})"


def _whole_entry(entry: Entry) -> str:
    output = f"\n  output: {inert(entry.output)}" if entry.output else ""
    return f"{_entry_lead(entry)} {inert(entry.summary)}{output}"
