"""Finding the agents' transcripts, cheaply enough to do before every search."""

from __future__ import annotations

import json
import os
import stat
import sys
from fnmatch import fnmatchcase

from memdeck.store.record import Record

from . import profiles
from .agent import EDITOR_SERVERS, EDITORS, Location
from .catalog import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class Source(Record):
    """A transcript, or a database of them, that was found on disk."""

    agent: str
    path: str
    stamp: str
    """Changes when the file does, or its write-ahead log, or a file that describes it."""
    rank: int
    """A migration can leave one session in two of an agent's locations. Keep that of lower rank."""


def discover(agents: Iterable[str] | None = None, projects: Iterable[str] = ()) -> Iterator[Source]:
    """The transcripts of these agents, or of all. `projects` are the folders for `<project>`."""
    finder = _Finder(list(projects))
    if agents is None:
        agents = AGENTS
    for name in agents:
        found = set()
        for rank, location in enumerate(AGENTS[name].locations):
            for path in finder.paths(location):
                if path not in found and (stamp := _stamp(path, location)):
                    found.add(path)
                    yield Source(agent=name, path=path, stamp=stamp, rank=rank)


def reader_of(agent: str, path: str) -> str:
    """The name of the reader for a file: that of the location whose patterns end most like it."""
    names = path.replace("\\", "/").split("/")[::-1]

    def likeness(pattern: str) -> int:
        pairs = zip(names, pattern.rstrip("/").split("/")[::-1], strict=False)
        return next((at for at, pair in enumerate(pairs) if not fnmatchcase(*pair)), len(names))

    return max(
        AGENTS[agent].locations, key=lambda location: max(map(likeness, location.patterns))
    ).reader


def _stamp(path: str, location: Location) -> str:
    """A text that changes when the file or one of its sidecars does.

    Empty if it is not to be read.
    """
    if location.unless and os.path.isfile(_beside(path, location.unless)):
        return ""
    own = _state(path, location.patterns[0].endswith("/"))
    if not (own and location.sidecars):
        return own
    return " ".join(
        [own, *(_state(_beside(path, name), True) or "-" for name in location.sidecars)]
    )


def _state(path: str, may_be_folder: bool) -> str:
    try:
        found = os.stat(path)
    except OSError:
        return ""
    is_wanted = may_be_folder or stat.S_ISREG(found.st_mode)
    return f"{found.st_size}:{found.st_mtime_ns}" if is_wanted else ""


def _beside(path: str, template: str) -> str:
    folder, name = os.path.split(path)
    stem = name.rpartition(".")[0]
    return os.path.join(folder, template.format(name=name, stem=stem, base=stem.rpartition(".")[0]))


class _Finder:
    """Expands the table's roots and patterns, listing each folder once."""

    def __init__(self, projects: list[str]) -> None:
        home = os.path.expanduser("~")
        config = _variable("XDG_CONFIG_HOME") or os.path.join(home, ".config")
        data = _variable("XDG_DATA_HOME") or os.path.join(home, ".local", "share")
        app = {
            "darwin": os.path.join(home, "Library", "Application Support"),
            "win32": _variable("APPDATA") or os.path.join(home, "AppData", "Roaming"),
        }.get(sys.platform, config)
        self._places = {
            "~": [home],
            "<config>": [config],
            "<data>": [data],
            "<app>": [app],
            "<editor>": [
                *(os.path.join(app, editor, "User") for editor in EDITORS),
                *(os.path.join(home, server, "data", "User") for server in EDITOR_SERVERS),
            ],
            "<project>": projects,
            **{f"${variable}": known for variable, known in profiles.folders().items()},
        }
        self._roots: dict[str, list[str]] = {}
        self._listings: dict[str, list[os.DirEntry[str]]] = {}

    def paths(self, location: Location) -> Iterator[str]:
        for root in location.roots:
            if root not in self._roots:
                self._roots[root] = [
                    path for path in self._expand(root) if os.access(path, os.F_OK)
                ]
            for folder in self._roots[root]:
                for pattern in location.patterns:
                    paths = self._walk(folder, list(filter(None, pattern.split("/"))))
                    for skipped in location.skip:
                        paths = [p for p in paths if not _fits(p.rpartition(os.sep)[2], skipped)]
                    yield from paths

    def _expand(self, root: str) -> list[str]:
        for choice in root.split("|"):
            head, *tail = choice.split("/")
            if head == "<crush>":
                homes = self._expand("<data>/crush") + self._expand("$LOCALAPPDATA/crush")
                starts = _crush_folders(homes)
            else:
                starts = self._places[head] if head in self._places else [_variable(head[1:])]
            if any(starts):
                return [os.sep.join([start.rstrip(os.sep), *tail]) for start in starts]
        return []

    def _walk(self, path: str, steps: list[str]) -> list[str]:
        if not steps:
            return [path]
        step, rest = steps[0], steps[1:]
        if "*" not in step:
            return self._walk(os.path.join(path, step), rest)
        entries = self._list(path)
        if step == "**":
            found = self._walk(path, rest)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    found += self._walk(entry.path, steps)
            return found
        if not rest:
            return [entry.path for entry in entries if _fits(entry.name, step)]
        found = []
        for entry in entries:
            if not entry.is_file(follow_symlinks=False) and _fits(entry.name, step):
                found += self._walk(entry.path, rest)
        return found

    def _list(self, folder: str) -> list[os.DirEntry[str]]:
        if folder not in self._listings:
            try:
                self._listings[folder] = list(os.scandir(folder))
            except OSError:
                self._listings[folder] = []
        return self._listings[folder]


def _fits(name: str, pattern: str) -> bool:
    """Whether a name matches a pattern. Most have one star at most, and are not worth compiling."""
    head, star, tail = pattern.partition("*")
    if "*" in tail or "[" in pattern or "?" in pattern:
        return fnmatchcase(name, pattern)
    return name.startswith(head) and name.endswith(tail, len(head)) if star else name == head


def _variable(name: str) -> str:
    """The path in a variable. A relative one is ignored, since the agent's folder is unknown."""
    path = os.environ.get(name, "")
    return path if path and os.path.isabs(path := os.path.expanduser(path)) else ""


def _crush_folders(homes: list[str]) -> list[str]:
    """The data folder of each project in Crush's list of projects."""
    folders = []
    for listing in filter(os.path.isfile, (os.path.join(home, "projects.json") for home in homes)):
        try:
            with open(listing, encoding="utf-8") as file:
                for project in json.load(file)["projects"]:
                    folders.append(os.path.join(project["path"], project.get("data_dir", ".crush")))
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            continue
    return [folder for folder in folders if "\0" not in folder]
