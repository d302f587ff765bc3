"""The feed: observations, prompts, replies and announce lines, in the order they happened."""

from __future__ import annotations

from memdeck.store import clock
from memdeck.store.errors import MemdeckError
from memdeck.store.memory.memories import id_list, parse_number, public_id
from memdeck.store.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from memdeck.store.db.connection import Store

OBSERVATION = "observation"
PROMPT = "prompt"
"""Only what the user said. A refusal's reason or an answer has the `tool`, and as its `output`
the call that was refused or the question."""
AUTOMATED = "automated"
"""In the user's role, but from a script, a schedule, another agent or the client."""
REPLY = "reply"
ANNOUNCE = "announce"
# The label of an automated prompt, and that of a call which was refused without a reason.
AUTO = "auto"
REFUSED = "refused"
# Labels of announce lines.
ERROR = "error"
STOPPED = "stopped"  # a call, by a guard. Its `output` is the command or the path
HANDOFF_READ = "handoff"
SHOWN_AS = {
    "inject": "sent",
    "recall": "recalled",
    "extract": "learned",
    "curate": "changed",
    "consolidate": "tidied",
    "save": "chat saved",
    "refusal": "held stop",
    "mcp": "tool",
    "other": "tool",
    AUTO: "automated",
}
"""The word that a person is shown for a label, where a newcomer would not know the label."""

# How an observation waits. One recorded before a back end was chosen is held for `consolidate`.
HELD = 1
FOR_MODEL = 2

MOST_ENTRIES = 100_000
MOST_WAITING = 5_000

_WRITTEN = (
    *("time", "kind", "label", "agent", "session", "failed", "waiting", "untold", "key"),
    *("memories", "tool", "text", "output", "taken_back"),
)
_READ = ("id", *_WRITTEN, "session_name")
_SELECT = (
    f"SELECT id, {', '.join(_WRITTEN)}, (SELECT name FROM sessions WHERE id = session) FROM feed"
)


class Entry(Record):
    """One entry of the feed: a tool call, a prompt, a reply or an announce line."""

    kind: str
    label: str
    """An observation's kind of tool (read, edit, shell...), or an announce line's act."""
    text: str
    """A tool's input, the prompt, or the announce line."""
    output: str = ""
    tool: str = ""
    failed: bool = False
    waiting: int = 0
    """HELD or FOR_MODEL while it awaits extraction."""
    untold: bool = False
    """The user has not seen it yet. The next hook that can show a line shows it."""
    taken_back: bool = False
    """The user went back to before its turn, so it is neither handed on nor learned from."""
    key: str | None = None
    """Identifies the event, so that one which arrives twice is stored once."""
    memories: Sequence[int] = ()
    agent: str = ""
    session: int | None = None
    session_name: str | None = None
    time: float = 0.0
    id: int = 0

    @property
    def reference(self) -> str:
        """Its id as people and agents write it, such as `o123`."""
        return f"o{self.id}"

    @property
    def shown_label(self) -> str:
        """Its label in the word that a person is shown."""
        return SHOWN_AS.get(self.label, self.label)

    @property
    def summary(self) -> str:
        """The text, after the tool's name where its kind does not say what it was."""
        return f"{self.tool} {self.text}" if self.label in ("mcp", "other") else self.text

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.reference,
            "time": clock.iso(self.time),
            "kind": self.kind,
            "label": self.label,
            "agent": self.agent or None,
            "session": self.session_name,
            "tool": self.tool or None,
            "input": self.text,
            "output": self.output,
            "failed": self.failed,
            "taken_back": bool(self.taken_back),
            "memories": [*map(public_id, self.memories)],
        }


def failure(cause: str, remedy: str = "", *, untold: bool = True) -> Entry:
    """Make the announce line that reports a failure."""
    return Entry(kind=ANNOUNCE, label=ERROR, text=cause, output=remedy, failed=True, untold=untold)


def append(store: Store, entry: Entry) -> int | None:
    """Add an entry whose text is already clean. Returns its id, or None if it is there already."""
    fields = {name: getattr(entry, name) for name in _WRITTEN}
    fields.update(time=entry.time or clock.now(), memories=id_list(entry.memories))
    if entry.key and by_key(store, entry.key):
        return None
    number = store.insert("feed", fields)
    if entry.waiting:
        _limit_waiting(store)
    store.rows("DELETE FROM feed WHERE id <= ?", (number - MOST_ENTRIES,))
    return number


def _limit_waiting(store: Store) -> None:
    """Take the oldest observations out of the queue if too many wait, and count them."""
    store.rows(
        "UPDATE feed SET waiting = 0 WHERE waiting"
        " AND id <= (SELECT id FROM feed WHERE waiting ORDER BY id DESC LIMIT 1 OFFSET ?)",
        (MOST_WAITING,),
    )
    if lapsed := store.db.changes():
        store.set_state("lapsed", count_lapsed(store) + lapsed)


def select(store: Store, clauses: str, values: Sequence[Any] = ()) -> list[Entry]:
    """The entries that SQL clauses choose. Only modules of the store may call this."""
    found = []
    for row in store.rows(f"{_SELECT} {clauses}", values):
        fields = dict(zip(_READ, row, strict=True))
        fields["memories"] = [int(number) for number in fields["memories"].split(",") if number]
        fields["failed"] = bool(fields["failed"])
        found.append(Entry(**fields))
    return found


def by_key(store: Store, key: str) -> Entry | None:
    return next(iter(select(store, "WHERE key = ?", (key,))), None)


def parse_reference(reference: str) -> int | None:
    """The number in `o123`, or None for anything else."""
    wanted = reference.strip().removeprefix("#").lower()
    return parse_number(wanted[1:]) if wanted.startswith("o") else None


def get(store: Store, number: int) -> Entry:
    """The entry with this id. Raises if the feed does not have it."""
    found = select(store, "WHERE id = ?", (number,))
    if not found:
        raise MemdeckError(
            f"The feed has no entry o{number}.", f"It keeps the latest {MOST_ENTRIES:,} entries."
        )
    return found[0]


def waiting(store: Store, limit: int) -> list[Entry]:
    """The latest observations that await extraction, newest first."""
    return select(store, "WHERE waiting ORDER BY id DESC LIMIT ?", (limit,))


def waiting_by_session(store: Store) -> dict[int | None, int]:
    """How many observations await extraction in each session."""
    grouped = "SELECT session, count(*) FROM feed INDEXED BY feed_waiting WHERE waiting GROUP BY 1"
    return dict(store.rows(grouped))


def newest(store: Store) -> int:
    """The id of the newest entry, or 0."""
    return int(store.value("SELECT coalesce(max(id), 0) FROM feed"))


def last_announced(store: Store) -> Entry | None:
    """The newest announce line, if there is one among the latest thousand entries."""
    recent = "WHERE id > ? AND kind = ? ORDER BY id DESC LIMIT 1"
    return next(iter(select(store, recent, (newest(store) - 1000, ANNOUNCE))), None)


def latest_ids(store: Store, kind: str, limit: int) -> list[int]:
    """The ids of the latest entries of one kind, newest first."""
    latest = "SELECT id FROM feed WHERE kind = ? ORDER BY id DESC LIMIT ?"
    return store.column(latest, (kind, limit))


def latest_labelled(store: Store, label: str, after: int) -> Entry | None:
    """The newest entry that has this label and an id above `after`."""
    found = select(store, "WHERE id > ? AND label = ? ORDER BY id DESC LIMIT 1", (after, label))
    return next(iter(found), None)


def reads_since(store: Store, first: int) -> list[Entry]:
    """The successful reads of a file or of the handoff, from entry `first` on."""
    reads = "WHERE id >= ? AND label IN ('read', ?) AND NOT failed"
    return select(store, reads, (first, HANDOFF_READ))


def of_session(store: Store, session: int, through: int) -> list[Entry]:
    """A session's entries up to an id, oldest first, without announce lines."""
    own = "WHERE session = ? AND id <= ? AND kind != ? ORDER BY id"
    return select(store, own, (session, through, ANNOUNCE))


def prompts_of(store: Store, session: int) -> list[Entry]:
    """All that the user said in a session, oldest first."""
    return select(store, "WHERE session = ? AND kind = ? ORDER BY id", (session, PROMPT))


def mark_taken_back(store: Store, session: int, ids: Iterable[int]) -> None:
    """Mark these entries of a session, and no others, as taken back."""
    marked = f"id IN ({id_list(ids)})"
    store.rows(
        f"""UPDATE feed SET taken_back = {marked}, waiting = 0
        WHERE session = ? AND taken_back != ({marked})""",
        (session,),
    )


def has_several_prompts(store: Store, session: int | None) -> bool:
    second = "SELECT 1 FROM feed WHERE session = ? AND kind = ? LIMIT 1 OFFSET 1"
    return bool(store.value(second, (session, PROMPT)))


def unextracted_prompts(store: Store, session: int | None, limit: int) -> list[str]:
    """The texts of a session's latest prompts that no extraction has seen, newest first."""
    return store.column(
        """SELECT text FROM feed WHERE session = ?1 AND kind = ?2
        AND id > (SELECT extracted FROM sessions WHERE id = ?1) ORDER BY id DESC LIMIT ?3""",
        (session, PROMPT, limit),
    )


def prompts_of_other_sessions(
    store: Store, session: int, *, longest: int, limit: int
) -> list[Entry]:
    """The latest prompts outside a session that have at most `longest` characters."""
    others = "WHERE kind = ? AND session != ? AND length(text) <= ? ORDER BY id DESC LIMIT ?"
    return select(store, others, (PROMPT, session, longest, limit))


def prompts_and_saves(store: Store, session: int, *, after: int, limit: int) -> list[Entry]:
    """A session's prompts, and the lines of the memories that its agent saved, after an entry."""
    return select(
        store,
        "WHERE id > ? AND session = ? AND (kind = ? OR (label = 'remember' AND key IS NOT NULL))"
        " ORDER BY id LIMIT ?",
        (after, session, PROMPT, limit),
    )


def latest_requests(store: Store, session: int, limit: int) -> list[str]:
    """The texts of a session's latest prompts, newest first, without refusals and answers."""
    return store.column(
        "SELECT text FROM feed WHERE session = ? AND kind = ? AND tool = '' AND NOT taken_back"
        " ORDER BY id DESC LIMIT ?",
        (session, PROMPT, limit),
    )


def take_last_request(store: Store, session: int) -> str:
    """Remove the latest of `latest_requests` from the feed, and return its text."""
    taken = store.value(
        """DELETE FROM feed WHERE id = (SELECT max(id) FROM feed
        WHERE session = ? AND kind = ? AND tool = '') RETURNING text""",
        (session, PROMPT),
    )
    return str(taken or "")


def last_prompt_was_automated(store: Store, session: int) -> bool:
    """Whether a session's latest prompt came from a script, a schedule or another agent."""
    last = store.value(
        "SELECT kind FROM feed WHERE session = ? AND kind IN (?, ?) ORDER BY id DESC LIMIT 1",
        (session, PROMPT, AUTOMATED),
    )
    return bool(last == AUTOMATED)


def latest_inputs(store: Store, session: int, label: str, limit: int) -> list[str]:
    """The distinct inputs of a session's successful calls of one kind of tool, newest first."""
    return store.column(
        """SELECT text FROM (SELECT * FROM feed WHERE session = ? ORDER BY id DESC LIMIT 1000)
        WHERE kind = ? AND label = ? AND NOT failed AND NOT taken_back AND text != ''
        GROUP BY text ORDER BY max(id) DESC LIMIT ?""",
        (session, OBSERVATION, label, limit),
    )


def waits_for_model(store: Store, session: int) -> bool:
    """Whether a session has a waiting observation that was recorded with a back end chosen."""
    found = "SELECT 1 FROM feed WHERE session = ? AND waiting = ? LIMIT 1"
    return bool(store.value(found, (session, FOR_MODEL)))


def stop_waiting(store: Store, ids: Sequence[int]) -> None:
    """Take these observations out of the queue for extraction."""
    store.rows(f"UPDATE feed SET waiting = 0 WHERE id IN ({id_list(ids)})")


def count_waiting(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM feed WHERE waiting"))


def count_lapsed(store: Store) -> int:
    """How many observations have left the queue unextracted because too many waited."""
    return int(store.state("lapsed"))


def take_untold(store: Store) -> list[Entry]:
    """Return the entries that the user has not seen, and mark them so that no one else does."""
    if not store.value("SELECT 1 FROM feed WHERE untold LIMIT 1"):
        return []
    with store:
        untold = select(store, "WHERE untold ORDER BY id")
        store.rows("UPDATE feed SET untold = 0 WHERE untold")
    return untold


def unseen_errors(store: Store) -> list[Entry]:
    """Failures that nobody has opened in the dashboard yet, newest first."""
    seen = store.state("errors seen")
    return select(store, "WHERE label = 'error' AND id > ? ORDER BY id DESC LIMIT 100", (seen,))


def mark_errors_seen(store: Store) -> None:
    with store:
        store.set_state("errors seen", newest(store))


def sessions_with_unread_prompts(store: Store, since: float) -> list[int]:
    """The sessions, open and seen since a moment, whose latest prompt no extraction has read."""
    return store.column(
        """SELECT id FROM sessions WHERE NOT ended AND seen > ? AND EXISTS (
            SELECT 1 FROM feed WHERE session = sessions.id AND kind = ? AND id > sessions.extracted
        )""",
        (since, PROMPT),
    )
