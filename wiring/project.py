"""Setting a project up for a team, and undoing its wiring. What is written is meant for git."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence

from ..agents.description import describe
from ..agents.dialects import AGENTS
from ..agents.shell_lines import ON_PATH
from ..store import config
from ..store.database import Store
from ..store.errors import MemdeckError
from . import changes
from .changes import Change
from .install import named
from .job import Job
from .outcomes import Outcome
from .survey import NOT_ON_PATH, is_found

_FOLDER = ".memdeck"
_IGNORE = b"/*\n!/.gitignore\n!/memories/\n"
_UNIGNORE = f"!/{_FOLDER}/"


def init(store: Store, names: Sequence[str], *, dry_run: bool = False) -> list[Outcome]:
    """With no name, wires Claude Code and each agent that has files in the project."""
    project = store.project.checkout
    everyone = (describe(name, project) for name in AGENTS)
    agents = named(names, project) or [a for a in everyone if a.name == "claude" or is_found(a)]
    job = Job(dry_run=dry_run)
    own = Outcome(agent="", title="This project", dry_run=dry_run, project=project)
    _plan_memories(job, project, own)
    outcomes = [job.wire(agent) for agent in agents]
    job.carry_out()
    if not dry_run:
        os.makedirs(os.path.join(project, _FOLDER, "memories"), exist_ok=True)
        config.write(store.make_folder(), "save", "shared")
    own.steps.append(
        f"What you save here {'would go' if dry_run else 'now goes'} to {_FOLDER}/memories/,"
        " for git. To keep one to yourself: memdeck add --private"
    )
    for path in _ignored(project, [path for agent in agents for path in agent.paths])[:1]:
        own.steps.append(f"git ignores {path}, so teammates will not get all of the wiring.")
    if not shutil.which(ON_PATH):
        own.steps.append(f"{NOT_ON_PATH.cause} {NOT_ON_PATH.remedy}")
    if any(outcome.changed for outcome in (own, *outcomes)):
        own.steps.append("Commit these files, and restart any agent that is open in the project.")
    return [*outcomes, own]


def clean(store: Store, *, dry_run: bool = False) -> list[Outcome]:
    """Take out what `init` wired. Memories, and where new ones go, stay as they are."""
    project = store.project.checkout
    job = Job(dry_run=dry_run)
    everyone = (describe(name, project) for name in AGENTS)
    outcomes = job.unwire([agent for agent in everyone if any(map(os.path.lexists, agent.paths))])
    job.carry_out()
    return [outcome for outcome in outcomes if outcome.changed]


def _plan_memories(job: Job, project: str, outcome: Outcome) -> None:
    def write(path: str, before: bytes | None, after: bytes, detail: str) -> None:
        job.add(Change(path=path, before=before, after=after, private=False))
        outcome.tell(path, before, after, detail)

    folder = os.path.join(project, _FOLDER)
    memories, ignore = os.path.join(folder, "memories"), os.path.join(folder, ".gitignore")
    for path, is_right in (
        (folder, os.path.isdir),
        (memories, os.path.isdir),
        (ignore, os.path.isfile),
    ):
        if os.path.islink(path) or (os.path.exists(path) and not is_right(path)):
            raise MemdeckError(
                f"{path} is a link, or not of the kind that memdeck keeps there.",
                "Move it away, then try again.",
            )
    before = changes.content(ignore)
    hides = before is None or b"!/memories/" not in before.split()
    write(
        ignore,
        before,
        _appended(before, _IGNORE) if hides else before or b"",
        "git sees only memories/",
    )
    if _ignored(project, [folder + os.sep]):
        path = os.path.join(project, ".gitignore")
        before = changes.content(path)
        write(path, before, _appended(before, f"{_UNIGNORE}\n".encode()), f"git sees {_FOLDER}/")


def _appended(content: bytes | None, lines: bytes) -> bytes:
    content = content or b""
    lines = b"\n" * (content[-1:] not in (b"", b"\n")) + lines
    return content + (lines.replace(b"\n", b"\r\n") if b"\r\n" in content else lines)


def _ignored(project: str, paths: Sequence[str]) -> list[str]:
    """Those of the paths that git ignores, relative to the project. Without git, none."""
    relative = (path.removeprefix(os.path.join(project, "")).replace(os.sep, "/") for path in paths)
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "check-ignore", "--no-index", "-z", "--stdin"],
            input=b"".join(os.fsencode(path) + b"\0" for path in relative),
            capture_output=True,
            cwd=project,
        )
    except OSError:
        return []
    return [os.fsdecode(path) for path in done.stdout.split(b"\0") if path]
