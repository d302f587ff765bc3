"""A conversation in terms that every agent shares. Its text is whole and not yet cleaned."""

from typing import Final, Literal

from msgspec import Struct

Kind = Literal["user", "automated", "assistant", "thinking", "summary", "tool"]
USER: Final = "user"
"""Only what the user said: a prompt, the reason for a refusal, or an answer."""
AUTOMATED: Final = "automated"
"""In the user's role, but from a script, a schedule or another agent."""
ASSISTANT: Final = "assistant"
THINKING: Final = "thinking"
SUMMARY: Final = "summary"
TOOL: Final = "tool"

CallKind = Literal["command", "read", "edit", "write", "patch", "other"]
COMMAND: Final = "command"
READ: Final = "read"
EDIT: Final = "edit"
WRITE: Final = "write"
PATCH: Final = "patch"
OTHER: Final = "other"

# Why a file was not read to its end. Only a locked one may do better before its stamp changes.
Problem = Literal["empty", "torn", "broken", "locked", "inaccessible", "too large"]
EMPTY: Final = "empty"
TORN: Final = "torn"
BROKEN: Final = "broken"
LOCKED: Final = "locked"
INACCESSIBLE: Final = "inaccessible"
TOO_LARGE: Final = "too large"


class TranscriptSession(Struct):
    """What a transcript says about its session."""

    agent: str
    id: str
    cwd: str = ""
    """Where it began, as a path of the machine it ran on. Empty if the agent does not say."""
    title: str = ""
    start: float = 0.0
    """Seconds since the epoch."""
    parent: str = ""
    """The session that started this subagent. That one, not a person, wrote its prompts."""
    is_fork: bool = False
    """Whether it shows that it began as a copy of another session. Not every fork does."""
    is_continued: bool = False
    """Whether the file is a later part of the session, whose earlier parts may be gone."""


class Call(Struct, gc=False):
    """A tool call, joined with its result."""

    id: str
    name: str
    kind: CallKind
    paths: tuple[str, ...] = ()
    """The files read or changed, absolute where the working directory is known."""
    new_text: str = ""
    """What an edit, write or patch put into them."""
    output: str = ""
    exit_code: int | None = None
    """None where it is unknown."""
    failed: bool = False
    answered: bool = True
    """False if it was refused, or has no result, so that nothing says that it ran."""
    refused: bool = False
    """Whether the user, a permission rule or a guard kept it from running."""


class Event(Struct, gc=False):
    """One thing that was said or done in a session."""

    kind: Kind
    text: str
    """What was said. For a tool: the command, the paths, or else all of its input."""
    time: float
    """Seconds since the epoch; the session's start where messages have no time."""
    position: int
    """Counts a session's events from 0. Times may step backwards, so order by this."""
    call: Call | None = None
    tool: str = ""
    """For the user's words, the tool that they refused. For the agent's, the one it asked with."""
    taken_back: bool = False
    """Whether the user later went back to before its turn."""


class Cursor(Struct, frozen=True, omit_defaults=True):
    """How far a file has been read. It holds no text, so it can be stored without cleaning."""

    offset: int = 0
    size: int = 0
    """The bytes on disk that were read, which differs from `offset` in a compressed file."""
    check: int = 0
    """A checksum of the first and last of them."""
    position: int = 0
    lines: dict[str, tuple[int, ...]] = {}
    """Offsets of the earlier lines that still matter: the header, the title, unanswered calls."""
    seen: bytes = b""
    """A digest of each session as it was last yielded."""
    last_record: int = 0
    """A checksum of the last record's id, in a file whose records name the one before them."""


class Batch(Struct):
    """Some of a session's events. Store them and the cursor in one transaction.

    A batch without events brings only a new cursor, a new title or a problem.
    """

    session: TranscriptSession
    events: list[Event]
    cursor: Cursor
    replace: bool = False
    """These are the session's first events: drop any that were kept from an earlier reading."""
    unread: int = 0
    """Records since the last batch that were broken, too long or of an unknown shape."""
    problem: Problem | None = None
    moved: bool = False
    """The session changed folder, so other exclusions may leave other events of it."""
