"""What a shell command does, as far as its words show."""

import re

_SEPARATOR = re.compile(r"&&|\|\|?|[;\n]|\$\(")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_HARMLESS_REDIRECTION = re.compile(r"\d?>&\d|\d?>\s*/dev/null")
_RUNNERS = frozenset("uv uvx npx run pipx tool env time sudo exec command python".split())
_ASKING = frozenset(("-h", "--help", "--version"))
_LOOKS = frozenset(
    """ag awk cat cd cut date df diff du echo fd file find grep head jq less ls nl printenv printf
    ps pwd rg sed sleep sort stat tail tr tree true type uniq wc which whoami""".split()
)
_GIT_LOOKS = frozenset("blame branch diff grep log ls-files remote rev-parse show status".split())


def only_looks(command: str) -> bool:
    """Whether it changes nothing, so that it is neither a fix nor a failure worth keeping."""
    bare = _HARMLESS_REDIRECTION.sub("", _QUOTED.sub("''", command))
    return ">" not in bare and all(map(_looks, _parts(bare)))


def is_piped(command: str) -> bool:
    """Whether its exit status may be that of a filter, such as `tail`."""
    return "|" in command and "|" in _SEPARATOR.findall(_QUOTED.sub("''", command))


def runs_memdeck(command: str) -> bool:
    """Whether its output may be memdeck's own, which is never learned back."""
    if "memdeck" not in command:
        return False
    for words in _parts(command):
        names = (_program(word) for word in words if "=" not in word)
        program = next((n for n in names if not (n in _RUNNERS or n[:1] == "-")), "")
        if program in ("memdeck", "memdeck.exe", "memdeck.cli"):
            return True
    return False


def is_variant(failed: str, passed: str) -> bool:
    """Whether it is the same command with more options, or started in another way."""
    old, new = failed.split(), passed.split()
    if not (old and new):
        return False
    if new[: len(old)] == old:
        added = new[len(old) :]
        return bool(added) and added[0].startswith("-") and _ASKING.isdisjoint(added)
    if new[-len(old) :] == old:
        before = new[-len(old) - 1]
        return before in _RUNNERS or before in ("-m", "&&") or "=" in before
    return old[1:] == new[1:] and _program(old[0]) == _program(new[0])


def _program(word: str) -> str:
    """Without its folder and version: `.venv/bin/python3.12` is `python`."""
    return word.strip("'\"").replace("\\", "/").rpartition("/")[2].rstrip("0123456789.")


def _parts(command: str) -> list[list[str]]:
    return [words for part in _SEPARATOR.split(command) if (words := part.split())]


def _looks(words: list[str]) -> bool:
    if words[0] == "git":
        return len(words) > 1 and words[1] in _GIT_LOOKS
    changes = any(word.startswith("-i") for word in words) if words[0] == "sed" else False
    return words[0] in _LOOKS and not changes and "-delete" not in words and "-exec" not in words
