"""The commands that an agent is told to run, and how to recognise them again.

They name the interpreter in full, as a desktop app's PATH is bare, and pass `-I`, so that nothing
is imported from the project's folder. With the package gone they exit 1: a missing script would
give 2, which an agent takes as a refusal of the prompt.
"""

from __future__ import annotations

import os
import sys

from ..store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_HOOK = "from memdeck.hooks.main import main; main()"  # 3 ms faster than -m
_CLI = "memdeck.cli"
REINSTALL = (
    "Install memdeck with `uv tool install` or `pipx install`, then run `memdeck install` again."
)


def hook_command(agent: str, home: str | None = None) -> list[str]:
    return [sys.executable, "-I", "-c", _HOOK, agent, *_home_option(home)]


def server_command(agent: str, home: str | None = None) -> list[str]:
    return [*cli_command(), "mcp", "--agent", agent, *_home_option(home)]


def cli_command() -> list[str]:
    return [sys.executable, "-I", "-m", _CLI]


def moved_home() -> str:
    """The home, if variables have moved it: an agent may not pass those on."""
    return "" if files.home() == files.default_home() else files.home()


def _home_option(home: str | None) -> list[str]:
    home = home or moved_home()
    return ["--home", home] if home else []


def is_ours(command: Sequence[str]) -> bool:
    """Whether some installation of memdeck wrote this command."""
    return _HOOK in command or (_CLI in command and "mcp" in command)


def home_of(command: Sequence[str]) -> str:
    """The home that a wired command opens."""
    if "--home" in command[:-1]:
        return os.path.abspath(os.path.expanduser(command[command.index("--home") + 1]))
    return files.default_home()


def with_home(command: Sequence[str], home: str) -> list[str]:
    """The command, made to open another home."""
    before = ["", *command]
    kept = (word for index, word in enumerate(command) if "--home" not in (word, before[index]))
    return [*kept, "--home", home]


def fragility() -> str:
    """Why commands that name this interpreter will not last, or nothing if they will."""
    import site

    if site.ENABLE_USER_SITE and __file__.startswith(site.getusersitepackages() + os.sep):
        return "memdeck is installed with `pip install --user`, where its hooks cannot import it."
    folder = os.path.realpath(sys.prefix)
    while folder != os.path.dirname(folder):  # uv tags every environment, so only those above count
        folder = os.path.dirname(folder)
        if os.path.exists(os.path.join(folder, "CACHEDIR.TAG")):
            return f"memdeck runs from the cache {folder}, and its hooks stop when that is cleaned."
    return ""
