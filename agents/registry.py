"""The table of the agents that memdeck can be wired to."""

from __future__ import annotations

import json
from importlib import import_module

from memdeck.agents.base.payload import fingerprint, string
from memdeck.store.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from .event import Event, Reply

    class Dialect(Protocol):
        """What an agent's `hooks` module provides."""

        def launch_directory(self) -> str: ...
        def parse(self, payload: dict[str, Any]) -> Event | None: ...
        def render(self, name: str, reply: Reply) -> dict[str, Any] | list[dict[str, Any]]: ...


class Agent(Record):
    """An agent's row in the table. Its modules are imported only when they are needed."""

    hooks: str
    """The module that reads its payloads and writes its replies. See `Dialect`."""
    config: str
    """The module whose `describe` says how it is wired."""
    session_key: str = ""
    """The key in an MCP call's `_meta` that names the session, if the agent sends one."""
    call_id_key: str = ""
    """The key in an MCP call's `_meta` that holds the id by which hooks name that call."""
    silence: str = ""
    """What a hook has to print when it has nothing to say."""


TABLE = {
    "claude": Agent(
        hooks="memdeck.agents.claude.hooks",
        config="memdeck.agents.claude.config",
        call_id_key="claudecode/toolUseId",
    ),
    "codex": Agent(
        hooks="memdeck.agents.codex.hooks",
        config="memdeck.agents.codex.config",
        session_key="threadId",
    ),
    "gemini": Agent(hooks="memdeck.agents.gemini.hooks", config="memdeck.agents.gemini.config"),
    "cursor": Agent(hooks="memdeck.agents.cursor.hooks", config="memdeck.agents.cursor.config"),
    "antigravity": Agent(
        hooks="memdeck.agents.antigravity.hooks",
        config="memdeck.agents.antigravity.config",
        session_key="antigravity.google/root_conversation_id",
        silence="{}",
    ),
    "command-code": Agent(
        hooks="memdeck.agents.command_code.hooks", config="memdeck.agents.command_code.config"
    ),
    "pi": Agent(hooks="memdeck.agents.pi.hooks", config="memdeck.agents.pi.config"),
    "opencode": Agent(
        hooks="memdeck.agents.opencode.hooks", config="memdeck.agents.opencode.config"
    ),
    "copilot": Agent(hooks="memdeck.agents.copilot.hooks", config="memdeck.agents.copilot.config"),
    "qwen": Agent(hooks="memdeck.agents.qwen.hooks", config="memdeck.agents.qwen.config"),
    "kilo": Agent(hooks="memdeck.agents.opencode.hooks", config="memdeck.agents.kilo.config"),
    "cline": Agent(hooks="memdeck.agents.cline.hooks", config="memdeck.agents.cline.config"),
}
"""Each agent, by the name that commands take."""
AGENTS = tuple(TABLE)
DELETING_TURNS = ("opencode", "kilo")
"""The agents that delete a reverted turn from their database. Their hooks name no transcript."""
GATES = {"antigravity-gate": ("antigravity", "memdeck.agents.antigravity.gate")}
"""The hooks before a call that are wired under a name of their own: each one's agent and dialect.

Such an agent takes any output, failure or timeout for a denial.
"""


def agent_of(name: str) -> str:
    """The agent whose hook is wired under this name."""
    return GATES[name][0] if name in GATES else name


def dialect(agent: str) -> Dialect:
    """Import and return the module that reads an agent's payloads and writes its replies."""
    if agent_of(agent) not in AGENTS:
        raise ValueError(f"memdeck knows no agent {agent!r}")
    module: Dialect = import_module(GATES[agent][1] if agent in GATES else TABLE[agent].hooks)
    return module


def launch_directory(agent: str) -> str:
    """The folder that the agent says it was started in, if it is a known one and says so."""
    return dialect(agent).launch_directory() if agent in AGENTS else ""


def tool_call_id(agent: str, meta: object, arguments: object) -> str | None:
    """The id by which the agent's hooks will name the MCP call that has this `_meta`."""
    if agent not in AGENTS:
        return None
    return _from_meta(meta, TABLE[agent].call_id_key) or fingerprint(arguments)


def session_name(agent: str, meta: object) -> str:
    """The session that an MCP call comes from, if the agent says."""
    return _from_meta(meta, TABLE[agent].session_key) if agent in AGENTS else ""


def printed(agent: str, output: dict[str, Any] | list[dict[str, Any]]) -> str:
    """What a hook prints for a dialect's reply: a line for each object, in plain ASCII."""
    objects = output if isinstance(output, list) else [output]
    return "\n".join(json.dumps(each) for each in objects if each) or silence(agent)


def silence(agent: str) -> str:
    """What a hook prints that has nothing to say."""
    return "" if agent in GATES else TABLE[agent].silence


def _from_meta(meta: object, key: str) -> str:
    return string(meta, key) if key else ""
