"""The agents that memdeck can talk to."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from .event import Event, Reply

    class Dialect(Protocol):
        """What an agent's module provides."""

        def launch_directory(self) -> str: ...
        def tool_call_id(self, meta: object) -> str: ...
        def parse(self, payload: dict[str, Any]) -> Event | None: ...
        def render(self, name: str, reply: Reply) -> dict[str, Any]: ...


AGENTS = ("claude",)


def dialect(agent: str) -> Dialect:
    """Only the agent at hand is imported."""
    if agent not in AGENTS:
        raise ValueError(f"memdeck knows no agent {agent!r}")
    module: Dialect = __import__(agent.replace("-", "_"), globals(), level=1)
    return module


def launch_directory(agent: str) -> str:
    """The folder that the agent says it was started in, if it is a known one and says so."""
    return dialect(agent).launch_directory() if agent in AGENTS else ""


def tool_call_id(agent: str, meta: object) -> str | None:
    """The id by which the agent's hooks will name the MCP call that has this `_meta`."""
    return dialect(agent).tool_call_id(meta) or None if agent in AGENTS else None
