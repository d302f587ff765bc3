"""Finding the agents' transcripts, cheaply enough to do before every search."""

from __future__ import annotations

import os

from ..store.struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class Source(Struct):
    agent: str
    path: str
    stamp: str
    """Changes when the file does."""


def reader_of(agent: str, path: str) -> str:
    return {"claude": "claude.LINES"}[agent]


def discover(agents: Iterable[str] | None = None) -> Iterator[Source]:
    """The transcripts of these agents, or of all."""
    if agents is not None and "claude" not in agents:
        return
    root = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    for folder, _, names in os.walk(os.path.join(root, "projects")):
        for path in (os.path.join(folder, name) for name in names if name.endswith(".jsonl")):
            stat = os.stat(path)
            yield Source(agent="claude", path=path, stamp=f"{stat.st_size}:{stat.st_mtime_ns}")
