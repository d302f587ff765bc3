"""The agents' sessions, and which memories each has in view."""

from __future__ import annotations

from . import clock
from .memories import id_list
from .struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .database import Store

_LIVE_FOR = 10 * clock.MINUTE  # a killed agent never says that its session ended
_FIELDS = ("id", "agent", "name", "started", "seen", "ended", "checkout", "branch", "title")


class Session(Struct):
    id: int
    agent: str
    name: str
    """The agent's own id for it."""
    started: float
    seen: float
    ended: bool
    checkout: str
    branch: str
    title: str
    """Its first request."""

    @property
    def live(self) -> bool:
        return not self.ended and clock.now() - self.seen < _LIVE_FOR


def touch(
    store: Store, *, agent: str, name: str, time: float, checkout: str, branch: str, transcript: str
) -> int:
    """Note activity in a session, which is created if it is new. Returns its id."""
    number: int = store.value(
        """INSERT INTO sessions (agent, name, started, seen, checkout, branch, transcript)
        VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6)
        ON CONFLICT DO UPDATE SET seen = max(seen, ?3), ended = ended AND seen > ?3, branch = ?5,
            transcript = iif(?6 = '', transcript, ?6)
        RETURNING id""",
        (agent, name, time, checkout, branch, transcript),
    )
    return number


def end(store: Store, session: int) -> None:
    store.rows("UPDATE sessions SET ended = 1 WHERE id = ?", (session,))


def give_title(store: Store, session: int, title: str) -> None:
    store.rows("UPDATE sessions SET title = ? WHERE id = ? AND title = ''", (title, session))


def in_view(store: Store, agent: str, name: str) -> set[int]:
    """The memories that the session was given in full since it last lost its context."""
    shown = store.value("SELECT shown FROM sessions WHERE agent = ? AND name = ?", (agent, name))
    return {int(number) for number in (shown or "").split(",") if number}


def add_to_view(store: Store, session: int, ids: Iterable[int]) -> None:
    store.rows(
        "UPDATE sessions SET shown = shown || ',' || ? WHERE id = ?", (id_list(ids), session)
    )


def clear_view(store: Store, session: int) -> None:
    store.rows("UPDATE sessions SET shown = '' WHERE id = ?", (session,))


def latest(store: Store, limit: int) -> list[Session]:
    rows = store.rows(
        f"SELECT {', '.join(_FIELDS)} FROM sessions ORDER BY seen DESC LIMIT ?", (limit,)
    )
    return [Session(**dict(zip(_FIELDS, row, strict=True))) for row in rows]
