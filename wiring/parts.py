"""The skill, command and subagents that `install` copies from the plugin.

Each copy's second line holds a checksum of the rest. A file without it, or one that has been
edited since, is the user's own, and is neither replaced nor removed.
"""

from __future__ import annotations

import os
import re
import shlex
import zlib

from ..agents.description import Description, Part
from ..store.struct import Struct
from . import commands

SHIPPED = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "plugin")
_SEAL = b"# From `memdeck install`, which leaves this file alone once it is edited. Checksum %08x"


class Copy(Struct):
    """What is in a part's place now."""

    part: Part
    content: bytes | None
    """None unless it is as `install` wrote it."""
    foreign: bool


def read(part: Part) -> Copy:
    try:
        with open(part.path, "rb") as file:
            content = file.read()
    except OSError:
        return Copy(part=part, content=None, foreign=os.path.lexists(part.path))
    first, _, rest = content.partition(b"\n")
    unsealed = first + b"\n" + rest.partition(b"\n")[2]
    ours = content == _seal(unsealed) and not os.path.islink(part.path)
    return Copy(part=part, content=content if ours else None, foreign=not ours)


def wanted(agent: Description, part: Part) -> bytes:
    if not part.source:
        return _seal(os.fsencode(_script()))
    with open(os.path.join(SHIPPED, part.source), encoding="utf-8") as file:
        text = file.read()
    for variable, folder in agent.variables.items():  # each stands inside double quotes
        text = text.replace(variable, re.sub(r'[$`"\\]', r"\\\g<0>", folder.replace(os.sep, "/")))
    return _seal(text.encode(errors="surrogateescape"))


def _script() -> str:
    """Runs this installation on the wired home, whatever the agent's PATH and variables are."""
    home = commands.moved_home()
    export = f"export MEMDECK_HOME={shlex.quote(home)}\n" if home else ""
    return f'#!/bin/sh\n{export}exec {shlex.join(commands.cli_command())} "$@"\n'


def _seal(content: bytes) -> bytes:
    first, _, rest = content.partition(b"\n")
    return b"\n".join((first, _SEAL % zlib.crc32(content), rest))
