"""Which sessions worked on a file, and which files a subject touched."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from memdeck.history.db import sessions
from memdeck.history.db.connection import reading
from memdeck.history.db.messages import CHANGES
from memdeck.store import clock
from memdeck.store.record import Record

from .lookups import project_path
from .touches import touching

if TYPE_CHECKING:
    from memdeck.history.db.sessions import HistorySession
    from memdeck.store.db.connection import Store

_SUBJECT_SESSIONS = 8
_REACH = 12  # messages from a hit, at which a file's weight is halved


class Touch(Record):
    """What a session, with its subagents, did to a file."""

    session: HistorySession
    path: str
    """As it was asked for, if the session edited several files that this names."""
    time: float
    edits: int = 0
    reads: int = 0
    mentions: int = 0
    note: str = ""
    """What was last said of it."""

    def as_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("edits", "reads", "mentions")}
        own = {"time": clock.iso(self.time), "path": self.path, "snippet": self.note}
        return self.session.as_json() | own | counts


class TouchedFile(Record):
    """A file that the sessions about a subject edited or read."""

    path: str
    """From the top of its project."""
    root: str
    sessions: list[str]
    edits: int
    reads: int
    score: float


def blame(store: Store | None, path: str) -> list[Touch]:
    """The sessions that edited a path, then those that discussed it; the latest first."""
    found: dict[int, Touch] = {}
    asked = project_path(store, path) if store else path
    with reading() as db:
        known = sessions.visible(db, store)
        for number, name, edits, reads, mentions, time, note in touching(db, store, path):
            if number in known:
                top = known[number].top
                touch = found.setdefault(top, Touch(session=known[top], path=name, time=time))
                if edits:
                    touch.path = asked if touch.edits and touch.path != name else name
                touch.edits += edits
                touch.reads += reads
                touch.mentions += mentions
                touch.time, touch.note = time, note or touch.note
    worked = [touch for touch in found.values() if touch.edits or touch.mentions]
    return sorted(worked, key=lambda touch: (not touch.edits, -touch.time))


def for_subject(store: Store | None, text: str, limit: int = 20) -> list[TouchedFile]:
    """The files edited or read in the best sessions for a query, most of all near its hits."""
    from .find import read, search  # tantivy, which `blame` does without

    found: dict[tuple[str, str], TouchedFile] = {}
    for rank, hit in enumerate(search(store, text, limit=_SUBJECT_SESSIONS).hits, 1):
        session = hit.session
        conversation = read(store, hit.reference, text)
        place, weights = conversation.session.place, dict[str, float]()
        for message in conversation.messages:
            is_edit = message.kind in CHANGES
            if (is_edit or message.kind == "read") and not (
                message.copied or message.had_no_effect
            ):
                distance = min((abs(message.position - at) for at in conversation.hits), default=0)
                for path in map(place.name_of, message.text.split("\n")):
                    new = TouchedFile(
                        path=path, root=place.root, sessions=[], edits=0, reads=0, score=0
                    )
                    file = found.setdefault((place.project, path), new)
                    if is_edit:
                        file.edits += 1
                    else:
                        file.reads += 1
                    weight = (3 if is_edit else 1) / (1 + distance / _REACH) / rank
                    weights[path] = max(weights.get(path, 0), weight)
        for path, weight in weights.items():
            found[place.project, path].score += weight
            found[place.project, path].sessions.append(session.id)
    return sorted(found.values(), key=lambda file: -file.score)[:limit]
