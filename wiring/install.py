"""Wiring agents for this user, and undoing that. Everything is worked out before any write."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..agents.description import HOOK, Description, Entry, describe
from ..agents.dialects import AGENTS
from ..store.errors import MemdeckError
from ..store.files import home
from ..text.escape import count
from . import changes, commands, configs, merge, parts, receipts
from .changes import Change
from .configs import Config
from .receipts import Receipt
from .survey import is_found, obstacles, plugin_of

UNCHANGED = "unchanged"
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


@dataclass(frozen=True, kw_only=True)
class FileOutcome:
    path: str
    action: str
    """create, update, delete or unchanged."""
    detail: str


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What was done for one agent, or in a dry run what would be."""

    agent: str
    title: str
    dry_run: bool
    files: list[FileOutcome] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    """What is left to the user."""

    @property
    def changed(self) -> bool:
        return any(file.action != UNCHANGED for file in self.files)

    @property
    def lines(self) -> list[str]:
        told = (f"{self._verb(f.action)} {_short(f.path)}: {f.detail}" for f in self.files)
        return [*told, *self.steps]

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "changed": self.changed}

    def _verb(self, action: str) -> str:
        if action == UNCHANGED:
            return "No change to"
        return f"Would {action}" if self.dry_run else _DONE[action]


def install(names: Sequence[str], *, dry_run: bool = False) -> list[Outcome]:
    """Wire the agents named, or with no name every one that is found."""
    agents = _choose(names)
    if not agents:
        raise MemdeckError(
            "No coding agent was found: none is on PATH or has a config folder.",
            f"Install one, or name it to wire it anyway: memdeck install {'|'.join(AGENTS)}",
        )
    planned: list[Change] = []
    outcomes = [_plan_install(agent, planned, dry_run) for agent in agents]
    _carry_out(planned, dry_run)
    return outcomes


def uninstall(names: Sequence[str], *, dry_run: bool = False) -> list[Outcome]:
    """Take out what `install` added. Memories are kept."""
    planned: list[Change] = []
    folders: list[str] = []
    outcomes = [_plan_uninstall(agent, planned, folders, dry_run) for agent in _choose(names)]
    _carry_out(planned, dry_run)
    if not dry_run:
        changes.remove_empty(folders)
    return outcomes


def _choose(names: Sequence[str]) -> list[Description]:
    if names:
        return [describe(name) for name in dict.fromkeys(name.lower() for name in names)]
    return [agent for agent in map(describe, AGENTS) if is_found(agent)]


def _plan_install(agent: Description, planned: list[Change], dry_run: bool) -> Outcome:
    outcome = Outcome(agent=agent.name, title=agent.title, dry_run=dry_run)
    for_parts = [folder for part in agent.parts for folder in changes.missing_folders(part.path)]
    for config in map(configs.read, agent.files):
        wanted = configs.wanted_entries(agent, config.file)
        earlier, earlier_paths = _earlier_receipt(config)
        text = merge.wire(config, wanted, earlier)
        path = receipts.path_for(home(), config.file.path)
        folders = changes.missing_folders(path) + changes.missing_folders(config.file.path)
        receipt = replace(
            merge.receipt_for(config, wanted, earlier),
            folders=tuple(dict.fromkeys((*earlier.folders, *folders, *for_parts))),
        )
        planned += [_receipt_change(path, receipt), _config_change(config, text)]
        planned += [_receipt_change(other, None) for other in earlier_paths if other != path]
        outcome.files.append(_file_outcome(config, text, _summary(wanted)))
        outcome.steps.extend(f"{fault.cause} {fault.remedy}" for fault in obstacles(agent, config))
    for copy in map(parts.read, agent.parts):
        _plan_part(copy, parts.wanted(agent, copy.part), planned, outcome)
    if plugin := plugin_of(agent):
        outcome.steps.append(
            f"The plugin {plugin.name} now stands down, so nothing runs twice. You can remove it."
        )
    if reason := commands.fragility():
        outcome.steps.append(f"{reason} {commands.REINSTALL}")
    if outcome.changed:
        outcome.steps.append(f"Restart any {agent.title} session that is open.")
    return outcome


def _plan_uninstall(
    agent: Description, planned: list[Change], folders: list[str], dry_run: bool
) -> Outcome:
    outcome = Outcome(agent=agent.name, title=agent.title, dry_run=dry_run)
    for config in map(configs.read, agent.files):
        receipt, paths = _earlier_receipt(config)
        text = merge.unwire(config, receipt)
        planned += [_config_change(config, text), *(_receipt_change(path, None) for path in paths)]
        folders += [*receipt.folders, *map(os.path.dirname, paths)]
        added = merge.added(config, receipt)
        detail = f"without {_summary(added)}" if added else "nothing of memdeck's is in it"
        outcome.files.append(
            _file_outcome(config, text, "`install` made it" if added and text is None else detail)
        )
    for copy in map(parts.read, agent.parts):
        if copy.content or copy.foreign:
            _plan_part(copy, None, planned, outcome)
    if plugin := plugin_of(agent):
        outcome.steps.append(f"The plugin {plugin.name} is still on, and runs memdeck by itself.")
    if outcome.changed:
        outcome.steps.append(f"Restart any {agent.title} session that is open. Memories are kept.")
    return outcome


def _plan_part(
    copy: parts.Copy, after: bytes | None, planned: list[Change], outcome: Outcome
) -> None:
    path = copy.part.path
    if copy.foreign:
        detail = f"it is your own, in place of {copy.part.title}"
        outcome.files.append(FileOutcome(path=path, action=UNCHANGED, detail=detail))
        return
    planned.append(Change(path=path, before=copy.content, after=after))
    action = _action(copy.content, after)
    outcome.files.append(FileOutcome(path=path, action=action, detail=copy.part.title))


def _earlier_receipt(config: Config) -> tuple[Receipt, list[str]]:
    """The last install's receipt, which is in the home that it wired, and where copies lie."""
    homes = [*(commands.home_of(entry.command) for entry in config.ours if entry.command), home()]
    paths = (receipts.path_for(folder, config.file.path) for folder in homes)
    existing = {os.path.realpath(path): path for path in paths if os.path.isfile(path)}
    found = list(existing.values())
    return next(filter(None, map(receipts.load, found)), merge.presumed_receipt(config)), found


def _carry_out(planned: Sequence[Change], dry_run: bool) -> None:
    needed = [change for change in planned if change.before != change.after]
    changes.check(needed)
    if not dry_run:
        changes.apply(needed)


def _config_change(config: Config, text: str | None) -> Change:
    before, after = (None if each is None else each.encode() for each in (config.text, text))
    return Change(path=config.file.path, before=before, after=after)


def _receipt_change(path: str, receipt: Receipt | None) -> Change:
    after = receipt.dumps().encode() if receipt else None
    return Change(path=path, before=changes.content(path), after=after)


def _file_outcome(config: Config, text: str | None, detail: str) -> FileOutcome:
    return FileOutcome(path=config.file.path, action=_action(config.text, text), detail=detail)


def _action(before: str | bytes | None, after: str | bytes | None) -> str:
    if before == after:
        return UNCHANGED
    return "create" if before is None else "delete" if after is None else "update"


def _summary(entries: Sequence[Entry]) -> str:
    hooks = sum(entry.role == HOOK for entry in entries)
    others = [f"the {entry.key}" for entry in entries if entry.role != HOOK]
    return " and ".join([count(hooks, "hook"), *others] if hooks else others)


def _short(path: str) -> str:
    user = os.path.join(os.path.expanduser("~"), "")
    return os.path.join("~", path.removeprefix(user)) if path.startswith(user) else path
