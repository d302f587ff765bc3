"""What a memory is, and reading memories."""

from __future__ import annotations

from . import clock
from .errors import MemdeckError
from .struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .database import Store

CATEGORIES = ("decision", "result", "config", "bug", "task", "arch", "note")
NORMAL = 3  # importance, from 1 (noise) to 5 (critical)
MANUAL_TAG = "manual"

# Who wrote a memory or took a step. The first two act deliberately.
USER = "user"
AGENT = "agent"
EXTRACTED = "extracted"

AWAITING_REVIEW = "awaiting review"  # why an extracted memory is not active yet
AGED_OUT = "aged out"

FIELDS = (
    *("id", "active", "category", "importance", "pinned", "origin", "agent", "session", "source"),
    *("created", "updated", "successor", "reason", "name", "topic", "tags", "cues", "text"),
    *("rated", "reviewed", "renewed", "apart", "description"),
)
_SELECT = f"SELECT {', '.join(FIELDS)} FROM memories"
CRITICAL = "INDEXED BY memories_critical WHERE active AND (pinned OR importance = 5)"
_LARGEST_ID = 2**63 - 1


class Memory(Struct):
    id: int
    active: bool
    category: str
    importance: int
    pinned: bool
    origin: str
    agent: str
    session: int | None
    source: int | None
    """The feed entry that it came from."""
    created: float
    """When the fact was first saved. Rewording keeps this."""
    updated: float
    """When this version was written."""
    successor: int | None
    reason: str
    """Why it was archived."""
    name: str
    description: str
    """A one-line summary, if whoever wrote it gave one."""
    topic: str
    tags: list[str]
    cues: list[str]
    text: str
    rated: bool
    """The user has set its importance, so that never decays."""
    reviewed: bool
    renewed: float
    apart: list[int]
    """Older memories that the user has said may stand beside this one."""

    @property
    def pending(self) -> bool:
        return self.reason == AWAITING_REVIEW

    @property
    def author(self) -> str:
        return author_name(self.origin, self.agent)

    @property
    def fate(self) -> str:
        """Why it is no longer active."""
        return self.reason + (f", now #{self.successor}" if self.successor else "")

    def as_json(self) -> dict[str, Any]:
        plain = ("id", "name", "text", "category", "importance", "tags", "cues", "active", "pinned")
        return {
            **{field: getattr(self, field) for field in plain},
            "scope": "private",
            "description": self.description or None,
            "topic": self.topic or None,
            "origin": self.origin,
            "agent": self.agent or None,
            "created": clock.iso(self.created),
            "updated": clock.iso(self.updated),
            "superseded_by": self.successor,
            "reason": self.reason or None,
        }


def author_name(origin: str, agent: str) -> str:
    return {USER: "you", AGENT: agent or "an agent"}.get(origin, "extraction")


def known_category(typed: str) -> str:
    category = typed.strip().lower()
    if category not in CATEGORIES:
        raise MemdeckError(
            f"{category[:80]!r} is not a category.", f"Use one of: {', '.join(CATEGORIES)}."
        )
    return category


def to_column(value: Any) -> Any:
    """Tags and cues never hold a newline, so they are stored one to a line."""
    if not isinstance(value, list):
        return value
    return id_list(value) if value and isinstance(value[0], int) else "\n".join(value)


def id_list(ids: Iterable[int]) -> str:
    return ",".join(str(int(number)) for number in ids)


def within(ids: Iterable[int] | None) -> str:
    """The condition that a row is one of these; with None, any row is."""
    return "1" if ids is None else f"id IN ({id_list(ids)})"


def select(store: Store, clauses: str, values: Sequence[Any] = ()) -> list[Memory]:
    found = []
    for row in store.rows(f"{_SELECT} {clauses}", values):
        fields = dict(zip(FIELDS, row, strict=True))
        for name in ("tags", "cues"):
            fields[name] = fields[name].split("\n") if fields[name] else []
        fields["apart"] = [*map(int, fields["apart"].split(","))] if fields["apart"] else []
        fields["active"], fields["pinned"] = bool(fields["active"]), bool(fields["pinned"])
        found.append(Memory(**fields))
    return found


def by_ids(store: Store, ids: Sequence[int]) -> list[Memory]:
    """The memories that exist among these ids, in the same order."""
    found = {memory.id: memory for memory in select(store, f"WHERE id IN ({id_list(ids)})")}
    return [found[number] for number in ids if number in found]


def texts(store: Store, ids: Iterable[int]) -> dict[int, str]:
    return dict(store.rows(f"SELECT id, text FROM memories WHERE id IN ({id_list(ids)})"))


def by_name(store: Store, name: str) -> Memory | None:
    return next(iter(select(store, "WHERE active AND name = ?", (name,))), None)


def parse_number(text: str) -> int | None:
    is_number = text.isascii() and text.isdigit() and len(text) < 20
    return int(text) if is_number and int(text) <= _LARGEST_ID else None


def get(store: Store, reference: int | str) -> Memory:
    """The memory that `412`, `#412` or a name stands for. A name means its latest version."""
    wanted = str(reference).strip().removeprefix("#").lower().encode(errors="replace").decode()
    if (number := parse_number(wanted)) is not None:
        found = by_ids(store, [number])
    elif active := by_name(store, wanted):
        found = [active]
    else:
        found = select(store, "WHERE name = ? ORDER BY id DESC LIMIT 1", (wanted,))
    if not found:
        raise MemdeckError(
            f"This project has no memory {str(reference)[:80]}.", "Search or list to find its id."
        )
    return found[0]


def chain(store: Store, memory: Memory) -> list[Memory]:
    """Every version linked to this one, each before those that it replaced."""
    latest = memory
    while latest.successor is not None:
        latest = get(store, latest.successor)
    versions = [latest]
    for version in versions:
        versions += replaced_by(store, version)
    return versions


def replaced_by(store: Store, memory: Memory) -> list[Memory]:
    return select(store, "WHERE successor = ? ORDER BY id DESC", (memory.id,))


def count_active(store: Store) -> int:
    """The index keeps this number as that of a term which every memory holds."""
    return int(store.value("SELECT count FROM postings WHERE term = ''") or 0)


def critical(store: Store, limit: int) -> list[Memory]:
    """Pinned memories, then those of importance 5, the newest first."""
    return select(store, f"{CRITICAL} ORDER BY pinned DESC, id DESC LIMIT ?", (limit,))


def count_critical(store: Store) -> int:
    return int(store.value(f"SELECT count(*) FROM memories {CRITICAL}"))


def recent(
    store: Store, *, sessions: int, limit: int, importance: int = 1, category: str | None = None
) -> list[Memory]:
    """The newest of the deliberate saves and of what the latest sessions yielded."""
    wanted = "active AND importance >= ?1 AND (?2 IS NULL OR category = ?2)"
    return select(
        store,
        f"""WHERE id IN (
            SELECT * FROM (
                SELECT id FROM memories INDEXED BY memories_origin
                WHERE {wanted} AND (origin = 'extracted') = 0 ORDER BY id DESC LIMIT ?3)
            UNION ALL
            SELECT id FROM memories INDEXED BY memories_session
            WHERE {wanted} AND session IS NOT NULL
            AND session IN (SELECT id FROM sessions ORDER BY id DESC LIMIT ?4)
        ) ORDER BY id DESC LIMIT ?3""",
        (importance, category, limit, sessions),
    )


def deliberate_first(store: Store, limit: int) -> list[Memory]:
    return select(store, "WHERE active ORDER BY origin = 'extracted', id DESC LIMIT ?", (limit,))


def last_saved(store: Store) -> float:
    return float(store.value("SELECT updated FROM memories ORDER BY id DESC LIMIT 1"))
