"""What happened and what to answer, in terms that every agent shares."""

from __future__ import annotations

from ..store.struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SESSION_START = "session start"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
TOOLS = "tools"
SUBAGENT_START = "subagent start"
STOP = "stop"
BEFORE_COMPACTION = "before compaction"
AFTER_COMPACTION = "after compaction"
SESSION_END = "session end"

# Why a session starts.
NEW = "new"
RESUMED = "resumed"
COMPACTED = "compacted"

# Kinds of tool.
READ = "read"
EDIT = "edit"
SHELL = "shell"
SEARCH = "search"
WEB = "web"
MCP = "mcp"
OTHER = "other"
OWN = "memdeck"


class ToolCall(Struct):
    """A finished call. Its text is whole and not yet cleaned."""

    id: str
    name: str
    kind: str
    subject: str
    """The path, pattern, command or address; for other tools, all of the input."""
    input: object
    """All that the tool was given, which is looked at only for private spans."""
    output: str
    failed: bool = False
    ran: bool = True
    """False for a call that was denied or was not valid."""
    plan: str = ""
    """The text of a plan that the user has approved."""
    todos: Sequence[dict[str, str]] | None = None
    """Changes to the todo list: each item's id, and any of its title, detail and status."""
    todos_whole: bool = False
    """They are the whole list."""
    folder: str = ""
    """Where a search looked, if the call says."""
    body: object = None
    """The file that was read or edited, which is looked at only for private spans."""


class Event(Struct):
    kind: str
    name: str
    """The agent's own name for the event, which its reply may have to repeat."""
    session: str
    directory: str
    """The folder that decides the project."""
    cwd: str
    """Where the agent is now."""
    transcript: str = ""
    source: str = NEW
    prompt: str = ""
    said: str = ""
    """The agent's last words in a turn, or its summary of what it compacted."""
    turn: str = ""
    """The agent's id for the turn, by which a prompt that arrives twice is known."""
    subagent: bool = False
    subagent_id: str = ""
    continuing: bool = False
    """The agent is stopping again after a hook refused to let it."""
    can_refuse: bool = False
    """A stop can be refused, and the extra turn would not replace a script's result."""
    calls: Sequence[ToolCall] = ()


class Reply(Struct):
    context: str = ""
    """For the model."""
    refusal: str = ""
    """Why the agent may not stop yet."""
    lines: Sequence[str] = ()
    """For the user."""
