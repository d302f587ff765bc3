"""What one extraction reads: part of a session's feed, and for a save its transcript too."""

from __future__ import annotations

import os
from collections import deque
from dataclasses import dataclass, field

from ..store import feed, notes, sessions
from ..store.database import Store
from ..store.feed import Entry
from ..store.sessions import Session
from ..text.redact import excerpt

_OPENING = 4  # messages kept from a transcript's start
_RECENT = 200
_LONGEST_MESSAGE = 2_000
MOST_OBSERVATIONS = 300


@dataclass
class Material:
    session: Session
    entries: list[Entry]
    """The session's prompts, replies and waiting observations that are new, oldest first."""
    through: int
    """The last feed entry that it covers."""
    conversation: list[Entry] = field(default_factory=list)
    """From the transcript: its start and its recent part. These have no ids."""
    messages: int = 0
    compacted: str = ""
    """The agent's own summary of what it has compacted away."""
    transcript_size: int = 0
    earlier: list[Entry] = field(default_factory=list)
    """The session's latest prompts and observations before these. They are sent nowhere."""

    @property
    def observations(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == feed.OBSERVATION]

    @property
    def prompts(self) -> list[Entry]:
        """From the feed, or else from the transcript of a session that no hook saw."""
        seen = [entry for entry in self.entries if entry.kind == feed.PROMPT]
        return seen or [entry for entry in self.conversation if entry.kind == feed.PROMPT]

    @property
    def last_entry(self) -> int | None:
        return self.entries[-1].id if self.entries else None

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.conversation)


def gather(store: Store, session: Session, *, whole: bool, allowed: int) -> Material:
    """What is new in a session. Observations count if their `waiting` is at least `allowed`."""
    through = feed.newest(store)
    entries = feed.select(
        store,
        """WHERE session = ?1 AND id > ?2 AND id <= ?3
        AND (kind IN (?4, ?5) OR (kind = ?6 AND waiting >= ?7)) ORDER BY id""",
        (
            session.id,
            session.extracted,
            through,
            feed.PROMPT,
            feed.REPLY,
            feed.OBSERVATION,
            allowed,
        ),
    )
    material = Material(session, entries, through)
    if whole:
        _read_transcript(material)
        own = notes.latest_summary(store, session.id, notes.COMPACTED)
        material.compacted = own.body if own else material.compacted
    return material


def look_back(store: Store, material: Material) -> None:
    material.earlier = feed.select(
        store,
        "WHERE session = ? AND id < ? AND kind IN (?, ?) ORDER BY id DESC LIMIT ?",
        (
            material.session.id,
            material.entries[0].id if material.entries else material.through + 1,
            feed.PROMPT,
            feed.OBSERVATION,
            MOST_OBSERVATIONS,
        ),
    )


def held(store: Store) -> Material | None:
    """The oldest batch of what is still waiting after the rules have seen it."""
    oldest = feed.select(store, "WHERE waiting ORDER BY id LIMIT 1")
    if not oldest:
        return None
    session = oldest[0].session
    batch = feed.select(
        store, "WHERE waiting AND session IS ? ORDER BY id LIMIT ?", (session, MOST_OBSERVATIONS)
    )
    record = sessions.get(store, session)
    prompts = "FROM feed WHERE session = ?1 AND kind = ?2"
    spoken = feed.select(  # the batch's turns, and those before that nothing has read
        store,
        f"""WHERE session IS ?1 AND kind IN (?2, ?3)
        AND id >= min(?6, coalesce((SELECT max(id) {prompts} AND id < ?4), ?4))
        AND id < coalesce((SELECT min(id) {prompts} AND id > ?5), 1e18)""",
        (session, feed.PROMPT, feed.REPLY, batch[0].id, batch[-1].id, record.extracted + 1),
    )
    entries = sorted([*batch, *spoken], key=lambda entry: entry.id)
    return Material(record, entries, entries[-1].id)


def _read_transcript(material: Material) -> None:
    """A transcript that is missing, unchanged or unreadable leaves the feed to go by."""
    from ..history.readers import read_file

    session = material.session
    if not os.path.isfile(session.transcript):
        return
    material.transcript_size = os.path.getsize(session.transcript)
    if material.transcript_size == session.transcript_saved:
        return
    opening: list[tuple[str, str]] = []
    recent: deque[tuple[str, str]] = deque(maxlen=_RECENT)
    try:
        for batch in read_file(session.agent, session.transcript):
            for event in batch.events:
                if event.kind == "summary":
                    material.compacted = excerpt(event.text, 2 * _LONGEST_MESSAGE)
                elif event.kind in ("user", "assistant") and event.text.strip():
                    material.messages += 1
                    (opening if len(opening) < _OPENING else recent).append(
                        (event.kind, event.text)
                    )
    except OSError:
        return
    for role, text in (*opening, *recent):
        kind = feed.PROMPT if role == "user" else feed.REPLY
        if said := excerpt(text, _LONGEST_MESSAGE, both_ends=True).strip():
            material.conversation.append(Entry(kind=kind, label=kind, text=said))
