"""The record `Memory`, its ids and names, and reading memories from a store."""

from __future__ import annotations

from memdeck.store import clock
from memdeck.store.db.schema import GLOBAL_IDS as GLOBAL_IDS
from memdeck.store.errors import MemdeckError
from memdeck.store.record import Record
from memdeck.text.escape import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from memdeck.store.db.connection import Store

RULE = "rule"  # how the user wants work done
CATEGORIES = (RULE, "decision", "result", "config", "bug", "task", "arch", "note")
NORMAL = 3  # importance, from 1 (noise) to 5 (critical)
MANUAL_TAG = "manual"

# Who wrote a memory or took a step. The first two act deliberately.
USER = "user"
AGENT = "agent"
EXTRACTED = "extracted"
FILE = "file"  # written by hand, or brought by git

# Where a memory lives. In the last two a file is the truth.
PRIVATE, SHARED, GLOBAL = "private", "shared", "global"
SCOPE_MARKS = {PRIVATE: "", SHARED: "S", GLOBAL: "G"}

AWAITING_REVIEW = "awaiting review"  # why an extracted memory is not active yet
AGED_OUT = "aged out"
FILE_GONE = "its file is gone"
ELSEWHERE = "not in this checkout"
UNDONE = "undone"  # the step that saved it was taken back
MOVED = "moved"  # between a project and the global store
IN_INSTRUCTIONS = "moved into an instruction file"

# What happens to a tool call that matches a memory's triggers.
REMIND, PAUSE, BLOCK = "remind", "pause", "block"
TRIGGERS = ("on_command", "on_path", "on_tool", "on_text")
GUARDING = (*TRIGGERS, "guard")
"""The fields that say when a memory matters to a tool call, and what then happens."""

SPOKEN = ("quote", "quote_session", "said")
"""The fields that record the user's words. They are in no memory file, so git never has them."""
UNSHARED = ("times", "evidence", "has_demand")
"""The fields of a directive that are in no memory file."""
DIRECTIVE = ("directive", "slug", "blocked", *UNSHARED)
"""The fields that only a directive has."""
SAVED_AT = ("saved_commit", "saved_branch")
"""The fields that say where the checkout stood at the save. They are in no memory file."""
FIELDS = (
    *("id", "active", "category", "importance", "pinned", "origin", "agent", "session", "source"),
    *("created", "updated", "successor", "reason", "name", "topic", "tags", "cues", "text"),
    *("rated", "reviewed", "renewed", "apart", "description", "scope", "dismissed_by"),
    *SPOKEN,
    *SAVED_AT,
    *GUARDING,
    "armed",
    "irrelevant_to",
    *(*DIRECTIVE, "touched"),
)
_SELECT = f"SELECT {', '.join(FIELDS)} FROM memories"
CRITICAL = "INDEXED BY memories_critical WHERE active AND (pinned OR importance = 5)"
UNACCEPTED = "scope = 'shared' AND origin = 'file' AND NOT reviewed"
"""The SQL condition that a row is the repository's, and not this user's: see `authority`."""
USERS_OWN = f"NOT ({UNACCEPTED})"
_LARGEST_ID = 2**63 - 1


class Memory(Record):
    """One version of a memory. Its text never changes: an edit makes a new version."""

    id: int
    active: bool
    scope: str
    category: str
    importance: int
    pinned: bool
    origin: str
    """Who wrote it: USER, AGENT, EXTRACTED or FILE."""
    agent: str
    session: int | None
    source: int | None
    """The feed entry that it came from."""
    created: float
    """When the fact was first saved. Rewording keeps this."""
    updated: float
    """When this version was written."""
    successor: int | None
    """The memory that replaced it."""
    reason: str
    """Why it was archived."""
    name: str
    description: str
    """A one-line summary, if whoever wrote it gave one."""
    topic: str
    tags: list[str]
    cues: list[str]
    """Phrases that someone might type when it matters."""
    text: str
    rated: bool
    """The user has set its importance, so that never decays."""
    reviewed: bool
    """A person has looked at it. Of a file in the repository, they have accepted this version."""
    dismissed_by: str
    """The agent that asked to forget it, and was not allowed to delete its file."""
    renewed: float
    """When it was last known to be of use. Ageing counts from here."""
    apart: list[int]
    """Older memories that the user has said may stand beside this one."""
    quote: str
    """The user's own words that it came from, if it did."""
    quote_session: str
    """The session in which those were said, as AGENT:ID."""
    said: list[int]
    """Each time at which the user said it, in seconds since the epoch, the earliest first."""
    saved_commit: str
    """The commit that was checked out when it was saved, if that is known."""
    saved_branch: str
    """The branch that was checked out then, if there was one."""
    on_command: list[str]
    """With the next three, its triggers: patterns for the tool calls that it matters to."""
    on_path: list[str]
    on_tool: list[str]
    on_text: list[str]
    guard: str
    """REMIND, PAUSE or BLOCK. The last two are only proposed until the user arms them."""
    armed: str
    """The guard and the triggers as the user armed them. It is in no file or export."""
    irrelevant_to: list[str]
    """Each recall that the user has called not relevant: see `relevance`. It is in no file."""
    directive: str
    """If it is a directive, its kind. The fields below mean something only then."""
    slug: str
    """What the commands on directives call it. Its name is the same, unless that was taken."""
    blocked: bool
    times: int
    """How often it was stated."""
    evidence: str
    """What it was closed with."""
    has_demand: bool
    """False if it was given none, so that its quote or its slug is its text."""
    touched: int
    """The project's turn in which it was last stated, edited or advanced."""

    @property
    def label(self) -> str:
        """Its id as it is shown, such as `#412` or `#g31`."""
        return label(self.id)

    @property
    def pending(self) -> bool:
        """Whether it awaits review, and so is not active yet."""
        return self.reason == AWAITING_REVIEW

    @property
    def is_armed(self) -> bool:
        """Whether it stops the calls that match it: the user has armed just this guard."""
        return bool(self.armed) and self.armed == seal(vars(self)) and not is_unaccepted(self)

    @property
    def last_said(self) -> float:
        """When the user last said it or, failing that, when it was written."""
        return self.said[-1] if self.said else self.updated

    @property
    def author(self) -> str:
        """Who wrote it, in words."""
        return author_name(self.origin, self.agent)

    @property
    def fate(self) -> str:
        """Why it is no longer active."""
        return self.reason + (f", now {label(self.successor)}" if self.successor else "")

    def as_json(self) -> dict[str, Any]:
        plain = ("name", "text", "category", "importance", "tags", "cues", "active", "pinned")
        return {
            "id": public_id(self.id),
            **{field: getattr(self, field) for field in plain},
            "scope": self.scope,
            "unaccepted": is_unaccepted(self),
            "description": self.description or None,
            "topic": self.topic or None,
            "origin": self.origin,
            "agent": self.agent or None,
            "created": clock.iso(self.created),
            "updated": clock.iso(self.updated),
            "superseded_by": self.successor and public_id(self.successor),
            "reason": self.reason or None,
            "quote": self.quote or None,
            "quote_session": self.quote_session or None,
            "said": [clock.iso(time) for time in self.said],
            **{field: getattr(self, field) or None for field in SAVED_AT},
            **{field: getattr(self, field) for field in GUARDING},
            "armed": self.is_armed,
            "irrelevant_to": self.irrelevant_to,
            **{field: getattr(self, field) for field in DIRECTIVE if self.directive},
        }


def seal(fields: dict[str, Any]) -> str:
    """The value of `armed` for a memory with these fields, once the user has armed it."""
    patterns = (f"{key} {pattern}" for key in TRIGGERS for pattern in fields[key])
    return "" if fields["guard"] == REMIND else "\n".join([fields["guard"], *patterns])


def declined_seal(fields: dict[str, Any]) -> str:
    """The value of `armed` once the user has turned down the guard that a repository proposes."""
    return f"declined {seal(fields)}"


def is_unaccepted(memory: Memory) -> bool:
    """Whether a memory meets the condition UNACCEPTED."""
    return memory.scope == SHARED and memory.origin == FILE and not memory.reviewed


def public_id(number: int) -> int | str:
    """An id as people and scripts know it: 412, or g31."""
    return f"g{number - GLOBAL_IDS}" if number > GLOBAL_IDS else number


def label(number: int) -> str:
    """An id as it is shown: `#412`, or `#g31`."""
    return f"#{public_id(number)}"


def labels(numbers: Iterable[int]) -> str:
    return " ".join(map(label, numbers))


def author_name(origin: str, agent: str) -> str:
    """Who wrote a memory or took a step, in words."""
    return {USER: "you", AGENT: agent or "an agent", FILE: "a file"}.get(origin, "extraction")


def known_category(typed: str) -> str:
    """The category in its one spelling. Raises if there is no such category."""
    category = typed.strip().lower()
    if category not in CATEGORIES:
        raise MemdeckError(
            f"{category[:80]!r} is not a category.", f"Use one of: {', '.join(CATEGORIES)}."
        )
    return category


def to_column(value: Any) -> Any:
    """A field's value as it is stored. Ids are joined by commas, and tags and cues by newlines."""
    if not isinstance(value, list):
        return value
    return id_list(value) if value and isinstance(value[0], int) else "\n".join(value)


def id_list(ids: Iterable[int]) -> str:
    """Ids joined by commas, for a column or for SQL."""
    return ",".join(str(int(number)) for number in ids)


def within(ids: Iterable[int] | None) -> str:
    """The SQL condition that a row has one of these ids. With None, every row passes."""
    return "1" if ids is None else f"id IN ({id_list(ids)})"


def select(store: Store, clauses: str, values: Sequence[Any] = ()) -> list[Memory]:
    """The memories that SQL clauses choose. Only modules of the store may call this."""
    found = []
    for row in store.rows(f"{_SELECT} {clauses}", values):
        fields = dict(zip(FIELDS, row, strict=True))
        for name in ("tags", "cues", "irrelevant_to", *TRIGGERS):
            fields[name] = fields[name].split("\n") if fields[name] else []
        for name in ("apart", "said"):
            fields[name] = [*map(int, fields[name].split(","))] if fields[name] else []
        for name in ("active", "pinned", "blocked", "has_demand"):
            fields[name] = bool(fields[name])
        found.append(Memory(**fields))
    return found


def elsewhere(store: Store) -> list[int]:
    """The shared memories that only other checkouts have."""
    return store.cached_column(
        """SELECT DISTINCT memory FROM files AS other WHERE (checkout < ?1 OR checkout > ?1)
        AND memory
        AND NOT EXISTS (SELECT 1 FROM files WHERE memory = other.memory AND checkout = ?1)""",
        (store.checkout_key,),
    )


def hidden(store: Store) -> list[int]:
    """A store's active memories that do not apply here.

    A project's memory hides a global namesake, if it is the user's own and that one is not armed.
    """
    if store.above is None:
        return elsewhere(store)
    names = store.value(
        "SELECT json_group_object(name, id) FROM memories WHERE active AND armed = ''"
    )
    return store.above.column(
        "SELECT DISTINCT value FROM json_each(?) CROSS JOIN memories ON name = key"
        f" WHERE active AND {USERS_OWN} AND memories.id NOT IN ({id_list(elsewhere(store.above))})",
        (names,),
    )


def visible(store: Store) -> str:
    """The SQL condition that a row is active and applies here."""
    unseen = hidden(store)
    return f"active AND id NOT IN ({id_list(unseen)})" if unseen else "active"


def by_ids(store: Store, ids: Sequence[int]) -> list[Memory]:
    """The memories that exist among these ids, in the same order, as this checkout sees them."""
    stores = store.layers if max(ids, default=0) > GLOBAL_IDS else [store]
    found = {m.id: m for own in stores for m in select(own, f"WHERE id IN ({id_list(ids)})")}
    if any(memory.scope == SHARED for memory in found.values()):
        for number in found.keys() & elsewhere(store):
            found[number].active, found[number].reason = False, ELSEWHERE
    return [found[number] for number in ids if number in found]


def texts(store: Store, ids: Iterable[int]) -> dict[int, str]:
    """The texts of these memories of the store itself, by id."""
    return dict(store.rows(f"SELECT id, text FROM memories WHERE id IN ({id_list(ids)})"))


def by_name(store: Store, name: str) -> Memory | None:
    """The store's active memory of that name. The user's own goes before the repository's."""
    order = f"ORDER BY {UNACCEPTED}, scope = 'private'"
    named = store.column(f"SELECT id FROM memories WHERE name = ? AND active {order}", (name,))
    if not named:
        return None
    return next((memory for memory in by_ids(store, named) if memory.active), None)


def named_like(store: Store, start: str, limit: int, *, active: bool) -> list[Memory]:
    """The newest memories here whose names begin so."""
    found = []
    for own in store.layers:
        state = visible(own) if active else "NOT active"
        clauses = f"WHERE {state} AND substr(name, 1, length(?1)) = ?1 ORDER BY id DESC LIMIT ?2"
        found += select(own, clauses, (storable(start), limit))
    return found


def parse_number(text: str) -> int | None:
    """The number that a string of digits stands for, or None if it cannot be an id."""
    is_number = text.isascii() and text.isdigit() and len(text) < 20
    return int(text) if is_number and int(text) <= _LARGEST_ID else None


def parse_id(text: str) -> int | None:
    """The number that `412` or `g31` stands for."""
    if not text.startswith("g"):
        return parse_number(text)
    number = parse_number(text[1:])
    return None if number is None or number >= GLOBAL_IDS else number + GLOBAL_IDS


def get(store: Store, reference: int | str) -> Memory:
    """The memory that `412`, `#412`, `g31` or a name stands for: its latest version."""
    wanted = storable(str(reference).strip().removeprefix("#").lower())
    if (number := parse_id(wanted)) is not None:
        found = by_ids(store, [number])
    elif found := [memory for own in store.layers if (memory := by_name(own, wanted))]:
        found.sort(key=is_unaccepted)
    else:
        named = "SELECT id FROM memories WHERE name = ? ORDER BY id DESC"
        found = by_ids(store, [n for own in store.layers for n in own.column(named, (wanted,))])
        # After an undo or a change of branch, the latest version is not the highest id.
        found.sort(key=lambda memory: (memory.reason == UNDONE, memory.successor is not None))
    if not found:
        raise MemdeckError(
            f"This project has no memory {str(reference)[:80]}.", "Search or list to find its id."
        )
    return found[0]


def latest_version(store: Store, memory: Memory) -> Memory:
    """The last of a memory's successors, or the memory itself if nothing has replaced it."""
    while memory.successor is not None and (newer := by_ids(store, [memory.successor])):
        memory = newer[0]
    return memory


def latest_id(store: Store, number: int) -> int:
    """The id of a memory's latest version. An id that names no memory is given back."""
    found = by_ids(store, [number])
    return latest_version(store, found[0]).id if found else number


def chain(store: Store, memory: Memory) -> list[Memory]:
    """Every version linked to this one, each before those that it replaced."""
    versions = [latest_version(store, memory)]
    for version in versions:
        versions += replaced_by(store, version)
    return versions


def leads_to(store: Store, start: int, goal: int) -> bool:
    """Whether `goal` is `start` or one of its successors, so that linking back would loop."""
    at: int | None = start
    while at is not None and at != goal:
        at = get(store, at).successor
    return at == goal


def of_session(store: Store, session: int) -> list[Memory]:
    """The memories that came from a session, archived ones too. Directives are left out."""
    return select(store, "WHERE session = ? AND directive = ''", (session,))


def replaced_by(store: Store, memory: Memory) -> list[Memory]:
    """The memories that this one replaced directly, newest first."""
    older = "WHERE successor = ? ORDER BY id DESC"
    return [old for own in store.layers for old in select(own, older, (memory.id,))]


def count_active(store: Store) -> int:
    """How many of the store's own memories apply here."""
    return count_active_after(store, 0) - len(hidden(store))


def count_visible(store: Store) -> int:
    """How many memories apply here, including the global ones."""
    return sum(map(count_active, store.layers))


def critical(store: Store, limit: int) -> list[Memory]:
    """The user's pinned memories, then those of importance 5; the project's and newest first."""
    order = "ORDER BY pinned DESC, id DESC LIMIT ?"
    found = [
        memory
        for own in store.layers
        for memory in select(
            own, f"{CRITICAL} AND {USERS_OWN} AND {visible(own)} {order}", (limit,)
        )
    ]
    return sorted(found, key=lambda memory: not memory.pinned)[:limit]


def count_critical(store: Store) -> int:
    """How many of the user's memories that apply here are pinned or have importance 5."""
    counted = f"SELECT count(*) FROM memories {CRITICAL} AND {USERS_OWN}"
    return sum(own.value(f"{counted} AND {visible(own)}") for own in store.layers)


def recent(
    store: Store,
    *,
    sessions: int,
    limit: int,
    importance: int = 1,
    category: str | None = None,
    own_only: bool = False,
    facts_only: bool = False,
) -> list[Memory]:
    """The newest deliberate saves and what the latest sessions yielded; then the global ones."""
    found: list[Memory] = []
    for own in store.layers:
        wanted = f"{visible(own)} AND importance >= ?1 AND (?2 IS NULL OR category = ?2)"
        if own_only:
            wanted += f" AND {USERS_OWN}"
        if facts_only:
            wanted += f" AND category != '{RULE}' AND directive = ''"
        found += select(
            own,
            f"""WHERE id IN (
                SELECT * FROM (
                    SELECT id FROM memories INDEXED BY memories_origin
                    WHERE {wanted} AND (origin = 'extracted') = 0 ORDER BY id DESC LIMIT ?3)
                UNION ALL
                SELECT id FROM memories INDEXED BY memories_session
                WHERE {wanted} AND session IS NOT NULL
                AND session IN (SELECT id FROM sessions ORDER BY id DESC LIMIT ?4)
            ) ORDER BY id DESC LIMIT ?3""",
            (importance, category, limit - len(found), sessions),
        )
        if len(found) == limit:
            break
    return found


def last_saved(store: Store) -> float:
    """When the newest memory, here or among the global ones, was written; or 0."""
    newest = "SELECT updated FROM memories ORDER BY id DESC LIMIT 1"
    return max(float(own.value(newest) or 0) for own in store.layers)


def newest_id(store: Store) -> int:
    """The highest id in the store itself, or 0 if it has no memory."""
    return int(store.value("SELECT coalesce(max(id), 0) FROM memories"))


def count_active_after(store: Store, number: int) -> int:
    """How many of the store's own active memories have an id above this one."""
    if not number:  # the search index keeps the count of them all
        return int(store.value("SELECT count FROM postings WHERE term = ''") or 0)
    newer = """SELECT count(*) FROM memories INDEXED BY memories_origin
        WHERE active AND (origin = 'extracted') IN (0, 1) AND id > ?"""
    return int(store.value(newer, (number,)))


def lacks_vectors(store: Store) -> bool:
    """Whether the store itself has an active memory that is not embedded yet."""
    behind = "SELECT count > (SELECT count(*) FROM vectors) FROM postings WHERE term = ''"
    return bool(store.value(behind))
