"""What the history knows of an agent: where it keeps its sessions, and how to resume one.

A location's root starts with `~`, a `$VARIABLE` or a place in angle brackets, and `a|b` means `b`
unless the variable in `a` is set. A variable that chooses a profile stands for every folder that
`profiles.py` knows. A pattern lies below a root; `**` is any depth of folders. The places are:

    <data>     $XDG_DATA_HOME or ~/.local/share, on every system
    <config>   $XDG_CONFIG_HOME or ~/.config, on every system
    <app>      <config> on Linux, ~/Library/Application Support on macOS, %APPDATA% on Windows
    <editor>   <app>/NAME/User for each of EDITORS, and ~/NAME/data/User for each of EDITOR_SERVERS
    <project>  each project that the caller names
    <crush>    each folder in Crush's list of projects
"""

import sys
from collections.abc import Sequence

EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
EDITOR_SERVERS = (  # on a machine that an editor reaches through SSH, WSL or a container
    *(".vscode-server", ".vscode-server-insiders", ".vscodium-server"),
    *(".cursor-server", ".windsurf-server"),
)

# What an agent's reader was checked against.
REAL = "real files"  # files that the agent wrote
SOURCE = "source"  # code that writes or reads the format
DOCS = "docs"  # descriptions of the format
PLUGIN = "plug-in"  # nothing that memdeck knows of: another package has the reader


class Location:
    """Where an agent keeps one kind of transcript. A list may be one string, with spaces."""

    def __init__(
        self,
        reader: str,
        roots: str | Sequence[str],
        patterns: str | Sequence[str] = "",
        *,
        skip: str = "",
        sidecars: str = "",
        unless: str = "",
    ) -> None:
        self.reader = reader
        """Its name in `readers/registry.py`, or PLUGIN."""
        self.roots = _as_list(roots)
        self.patterns = _as_list(patterns) or [""]
        """With none, the root is the file. One that ends in `/` is a folder read as a whole."""
        self.skip = skip.split()
        """Patterns of names that are not transcripts."""
        self.sidecars = ["{name}-wal"] if reader.endswith("DATABASE") else sidecars.split()
        """Files that can change a session by themselves, from the transcript's folder.

        For `a.b.json`, `{name}` is all of that, `{stem}` is `a.b` and `{base}` is `a`.
        """
        self.unless = unless
        """A file that holds the same session in a newer form."""


def _as_list(words: str | Sequence[str]) -> list[str]:
    return words.split() if isinstance(words, str) else list(words)


class Agent:
    """An agent whose sessions can be read. `evidence` is REAL, SOURCE, DOCS or PLUGIN."""

    def __init__(
        self,
        name: str,
        title: str,
        evidence: str,
        *locations: Location,
        resume: str = "",
        in_cwd: bool = False,
    ) -> None:
        self.name = name
        self.title = title
        self.evidence = evidence
        self.locations = locations
        """The newest first."""
        self.resume = resume
        """The command that reopens a session, with `ID` where its id goes."""
        self.in_cwd = in_cwd
        """Whether resuming works only in the session's working directory."""

    def resume_command(self, session_id: str) -> list[str]:
        """The program and arguments that reopen a session. Empty where there are none."""
        if session_id.startswith("-"):
            return []  # it would be taken for an option
        words = [word.replace("ID", session_id) for word in self.resume.split()]
        if words[:1] == ["cmd"] and sys.platform == "win32":
            words[0] = "cmdc"  # Command Code's name where `cmd` is the shell
        return words
