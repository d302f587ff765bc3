"""Which agents are here and how each is wired, judged from their files alone."""

from __future__ import annotations

import os
import shutil

from ..agents.description import HOOK, Description, Entry, Fault, Plugin, describe
from ..agents.dialects import AGENTS
from ..store.errors import MemdeckError
from ..store.struct import Struct
from . import commands, configs, json_edit, parts
from .configs import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


class AgentState(Struct):
    name: str
    title: str
    found: bool
    wired: bool
    """Whether `install` or the plugin has it run memdeck. A missing entry is a problem."""
    problem: str
    gets: str
    remedy: str = ""


class Wiring(Struct):
    """What an agent's files hold."""

    running: list[Entry]
    """The hooks and server that `install` wrote."""
    plugin: Plugin | None
    faults: list[Fault]

    @property
    def by_plugin(self) -> bool:
        """The plugin stands down once `install` has written a hook."""
        return self.plugin is not None and all(entry.role != HOOK for entry in self.running)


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
    plugin = plugin_of(agent)
    for config in readable if running or plugin else ():
        faults += obstacles(agent, config)
        faults += _gaps(agent, config) if running else ()
    if running:
        faults += [*_command_faults(agent, running), *_part_faults(agent)]
    elif plugin:
        faults += _plugin_faults(agent, plugin)
    return Wiring(running=running, plugin=plugin, faults=faults)


def plugin_of(agent: Description) -> Plugin | None:
    return agent.plugin() if agent.plugin else None


def plugin_program(plugin: Plugin) -> str | None:
    """The memdeck that the plugin would run, given this PATH."""
    return shutil.which("memdeck") or shutil.which(plugin.built)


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
    route = ""
    if wiring.plugin:
        route = ", from the plugin" if wiring.by_plugin else "; the plugin stands down"
    return AgentState(
        name=agent.name,
        title=agent.title,
        found=is_found(agent),
        wired=bool(wiring.running or wiring.plugin),
        problem=fault.cause,
        remedy=fault.remedy,
        gets=agent.gets + route,
    )


def _gaps(agent: Description, config: Config) -> Iterator[Fault]:
    path, keys = config.file.path, [entry.key for entry in config.ours]
    wanted = configs.wanted_entries(agent, config.file)
    if missing := [entry.key for entry in wanted if entry.key not in keys]:
        yield Fault(cause=f"{path} lacks the {', '.join(missing)}.", remedy=run_install(agent))
    if twice := [e.name for e in wanted if e.role == HOOK and keys.count(e.key) > 1]:
        cause = f"{path} runs memdeck more than once on {', '.join(twice)}."
        yield Fault(cause=cause, remedy=run_install(agent))


def _part_faults(agent: Description) -> Iterator[Fault]:
    """The script is not compared, as it names the interpreter that ran `install`."""
    behind = [
        copy.part.title
        for copy in map(parts.read, agent.parts)
        if not copy.foreign and (not copy.content or (copy.part.source and _is_stale(agent, copy)))
    ]
    if behind:
        cause = f"Missing or out of date: {', '.join(behind)}."
        yield Fault(cause=cause, remedy=run_install(agent), fatal=False)


def _is_stale(agent: Description, copy: parts.Copy) -> bool:
    try:
        return copy.content != parts.wanted(agent, copy.part)
    except OSError:  # memdeck's own file is gone, which `install` then reports
        return True


def _plugin_faults(agent: Description, plugin: Plugin) -> Iterator[Fault]:
    hooked = {entry.name for entry in plugin.entries if entry.role == HOOK}
    runnable = all(shutil.which(entry.command[0]) for entry in plugin.entries)
    if not (runnable and hooked >= agent.events.keys() and len(plugin.entries) > len(hooked)):
        cause = f"The plugin {plugin.name} is on, but its files are missing or out of date."
        yield Fault(cause=cause, remedy=plugin.reinstall)
    elif plugin_program(plugin):
        return
    elif not shutil.which("uv"):
        cause = f"The plugin {plugin.name} finds neither memdeck nor uv on PATH."
        yield Fault(cause=cause, remedy=f"Put one there. Or: {run_install(agent)}")
    elif os.path.exists(plugin.failure):
        cause = f"uv could not build memdeck for the plugin {plugin.name}."
        yield Fault(cause=cause, remedy=f"See {plugin.failure}. Each new session tries again.")
    else:
        cause = f"The plugin {plugin.name} has not built memdeck with uv yet."
        yield Fault(cause=cause, remedy=f"Start a {agent.title} session.", fatal=False)


def _command_faults(agent: Description, running: Sequence[Entry]) -> Iterator[Fault]:
    for program in sorted({entry.command[0] for entry in running}):
        if not shutil.which(program):
            cause = f"The wired interpreter {program} is gone or cannot be run."
            yield Fault(cause=cause, remedy=run_install(agent))
    homes = sorted({commands.home_of(entry.command) for entry in running})
    if len(homes) > 1:
        cause = f"The hooks and the MCP server do not share one home: {' and '.join(homes)}."
        yield Fault(cause=cause, remedy=run_install(agent))
