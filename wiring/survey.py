"""Which agents are here and how each is wired, judged from their files alone."""

from __future__ import annotations

import os
import shutil

from ..agents.description import HOOK, Description, Entry, Fault, describe
from ..agents.dialects import AGENTS
from ..store.errors import MemdeckError
from ..store.struct import Struct
from . import commands, configs, json_edit
from .configs import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


class AgentState(Struct):
    name: str
    title: str
    found: bool
    wired: bool
    """Whether any of its entries runs memdeck. If some are missing, that is a problem."""
    problem: str
    gets: str
    remedy: str = ""


class Wiring(Struct):
    """What an agent's files hold."""

    running: list[Entry]
    """memdeck's hooks and server."""
    faults: list[Fault]


def survey() -> list[AgentState]:
    """Never raises, and starts no process."""
    return [_state(describe(name)) for name in AGENTS]


def is_found(agent: Description) -> bool:
    paths = (agent.folder, *(file.path for file in agent.files))
    return any(map(os.path.exists, paths)) or shutil.which(agent.program) is not None


def examine(agent: Description) -> Wiring:
    readable, faults = [], []
    for file in agent.files:
        try:
            readable.append(configs.read(file))
        except MemdeckError as error:
            faults.append(Fault(cause=error.cause, remedy=error.remedy))
    running = [entry for config in readable for entry in config.ours if entry.command]
    if running:
        for config in readable:
            faults += [*obstacles(agent, config), *_gaps(agent, config)]
        faults += _command_faults(agent, running)
    return Wiring(running=running, faults=faults)


def obstacles(agent: Description, config: Config) -> Iterator[Fault]:
    """What the user has put in a file that `install` cannot put right."""
    file = config.file
    if not file.comments and json_edit.has_comments(config.text or ""):
        yield Fault(
            cause=f"{file.path} has comments, so {agent.title} rejects the whole file.",
            remedy="Take the comments out.",
        )
    if file.obstacles:
        yield from file.obstacles(file.path, config.data, config.ours)


def run_install(agent: Description) -> str:
    return f"Run `memdeck install {agent.name}`."


def _state(agent: Description) -> AgentState:
    wiring = examine(agent)
    fault = next((fault for fault in wiring.faults if fault.fatal), Fault(cause="", remedy=""))
    return AgentState(
        name=agent.name,
        title=agent.title,
        found=is_found(agent),
        wired=bool(wiring.running),
        problem=fault.cause,
        remedy=fault.remedy,
        gets=agent.gets,
    )


def _gaps(agent: Description, config: Config) -> Iterator[Fault]:
    path, keys = config.file.path, [entry.key for entry in config.ours]
    wanted = configs.wanted_entries(agent, config.file)
    if missing := [entry.key for entry in wanted if entry.key not in keys]:
        yield Fault(cause=f"{path} lacks the {', '.join(missing)}.", remedy=run_install(agent))
    if twice := [e.name for e in wanted if e.role == HOOK and keys.count(e.key) > 1]:
        cause = f"{path} runs memdeck more than once on {', '.join(twice)}."
        yield Fault(cause=cause, remedy=run_install(agent))


def _command_faults(agent: Description, running: Sequence[Entry]) -> Iterator[Fault]:
    for program in sorted({entry.command[0] for entry in running}):
        if not shutil.which(program):
            cause = f"The wired interpreter {program} is gone or cannot be run."
            yield Fault(cause=cause, remedy=run_install(agent))
    homes = sorted({commands.home_of(entry.command) for entry in running})
    if len(homes) > 1:
        cause = f"The hooks and the MCP server do not share one home: {' and '.join(homes)}."
        yield Fault(cause=cause, remedy=run_install(agent))
