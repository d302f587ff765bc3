"""What wiring needs to know about an agent. Each one's `<name>_config` module fills this in."""

from __future__ import annotations

from ..store.errors import MemdeckError
from ..store.struct import Struct
from .dialects import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value in a config file."""
END = -1
"""In a place: after the last item of an array."""

HOOK = "hook"
SERVER = "MCP server"
PERMISSION = "permission"


class Entry(Struct):
    """One thing in a config file, either wanted there or found there."""

    role: str
    name: str
    """The event, the server's name or the rule. With the role, it identifies the entry."""
    place: Place
    value: Any
    holder: Place = ()
    """What goes when the entry is taken out, if that is more than the value itself."""
    command: Sequence[str] = ()
    seconds: float | None = None
    """How long the agent lets the command run, if the entry says."""

    @property
    def key(self) -> str:
        return f"{self.role} {self.name}"


class Fault(Struct):
    cause: str
    remedy: str
    fatal: bool = True
    """Whether memdeck stops working, or only works less well."""


class ConfigFile(Struct):
    path: str
    wanted: Callable[[list[str], list[str]], list[Entry]]
    """The entries for a hook command and a server command."""
    find: Callable[[dict[str, Any]], list[Entry]]
    """The entries in the parsed file that could be memdeck's."""
    obstacles: Callable[[str, dict[str, Any], list[Entry]], Iterable[Fault]] | None = None
    """Given the path, the parsed file and memdeck's entries: the user's settings that hinder."""
    comments: bool = False
    """Whether the agent accepts comments in the file."""


class Part(Struct):
    """A whole file that `install` writes."""

    title: str
    path: str
    source: str = ""
    """Its place in `plugin/`. With none, it is the script through which the others run memdeck."""


class Plugin(Struct):
    """memdeck as one of the agent's own plugins, which the user has switched on."""

    name: str
    entries: Sequence[Entry]
    """Its hooks and server. There are none if its files are gone."""
    built: str
    """The program that it builds with uv when there is no memdeck on PATH."""
    failure: str
    """The log that is there if that build failed."""
    reinstall: str


class Sample(Struct):
    """What `doctor` wants a made-up payload to say."""

    event: str
    session: str
    directory: str
    text: str
    """The prompt, or the shell command that was run."""


class Description(Struct):
    name: str
    title: str
    program: str
    folder: str
    gets: str
    events: Mapping[str, str]
    """The kind of each event that is hooked, by the agent's name for it."""
    files: Sequence[ConfigFile]
    overrides: Sequence[ConfigFile] = ()
    """Files of a project, by relative path, that can switch off what the user's files wire."""
    parts: Sequence[Part] = ()
    variables: Mapping[str, str] = {}
    """The folder that stands in the parts for each variable that only a plugin has."""
    plugin: Callable[[], Plugin | None] | None = None
    payload: Callable[[Sample], dict[str, Any]]


def describe(agent: str) -> Description:
    """The agent as this environment has it: its variables can move its files."""
    if agent not in AGENTS:
        raise MemdeckError(
            f"memdeck knows no agent {agent!r}.", f"Use one of: {', '.join(AGENTS)}."
        )
    module = __import__(f"{agent.replace('-', '_')}_config", globals(), level=1)
    description: Description = module.describe()
    return description
