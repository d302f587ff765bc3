"""Whether a shell line runs a sensitive command, as opposed to mentioning one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

COUNTS_AS = 20  # edits
_LONGEST = 20_000
_PREFIXES = frozenset(
    """sudo doas env time nohup nice exec command xargs timeout then do else if while ! { uv uvx
    run poetry pipx npx python python3 watch""".split()
)
_TAKE_A_VALUE = frozenset(
    "-C -c -n -u -I --git-dir --work-tree --context --namespace --kubeconfig --prefix -w".split()
)
_SHELLS = frozenset("sh bash zsh dash fish eval ssh pwsh powershell cmd".split())
_DATABASES = frozenset("psql mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client pgcli".split())
_ALIASES = {"pnpm": "npm", "yarn": "npm", "tofu": "terraform"}
_LONG_FLAGS = {"--recursive": "r", "--force": "f"}


def found_in(line: str, wanted: Sequence[str]) -> str | None:
    """The first of the wanted commands that the line runs."""
    lower = line[:_LONGEST].lower()
    for name in wanted:
        words = name.lower().split()
        hints = [word for word in words if word[0] != "-"][-1:]
        if hints and hints[0] in lower and _runs(line[:_LONGEST], words, 0):
            return name
    return None


def _runs(line: str, wanted: list[str], depth: int) -> bool:
    commands = [_unwrapped(words) for words in _commands(line)]
    if wanted[0] in ("drop", "truncate", "delete"):  # SQL, which a client may get in any way
        has_client = any(
            _program(word) in _DATABASES
            for words in commands
            if words[:1] != ["echo"]
            for word in words
        )
        bare = any([word.lower() for word in words[: len(wanted)]] == wanted for words in commands)
        spoken = has_client and " ".join(wanted) in " ".join(line.lower().split())
        return spoken or (bare and "<<" not in line)
    for words in filter(None, commands):
        program, *arguments = words
        if _program(program) in _SHELLS and depth < 3:
            inner = [word for word in arguments if " " in word] or [" ".join(arguments[1:])]
            if any(_runs(script, wanted, depth + 1) for script in inner):
                return True
        elif _program(program) == _ALIASES.get(wanted[0], wanted[0]) and _has(
            arguments, wanted[1:]
        ):
            return True
    return False


def _has(arguments: list[str], wanted: list[str]) -> bool:
    if any(word.startswith(("--dry-run", "--help")) for word in arguments):
        return False
    letters = "".join(
        _LONG_FLAGS.get(word, "" if word.startswith("--") else word[1:].lower())
        for word in arguments
        if word.startswith("-")
    )
    plain = [word for word in wanted if word[0] != "-"]
    flags = (word for word in wanted if word[0] == "-")
    has_flags = all(flag in arguments or set(flag[1:]) <= set(letters) for flag in flags)
    return has_flags and [word.lower() for word in _positional(arguments)][: len(plain)] == plain


def _positional(arguments: list[str]) -> Iterator[str]:
    for before, word in zip(["", *arguments], arguments, strict=False):
        if not word.startswith(("-", "+")) and before not in _TAKE_A_VALUE:
            yield word


def _unwrapped(words: list[str]) -> list[str]:
    """Without `sudo`, `FOO=1` and the like in front."""
    for at, word in enumerate(words):
        is_value = at and (word[:1].isdigit() or words[at - 1] in _TAKE_A_VALUE or word[:1] == "-")
        if not (
            word in _PREFIXES or is_value or word.partition("=")[0].isidentifier() & ("=" in word)
        ):
            return words[at:]
    return []


def _program(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return _ALIASES.get(name, name)


def _commands(line: str) -> Iterator[list[str]]:
    """The words of each simple command. A here-document's lines are text, and are passed over."""
    words: list[str] = []
    word, quote, escaped, closing = None, "", False, ""
    for text in line.splitlines(keepends=True):
        if closing:
            closing = "" if text.strip() == closing else closing
            continue
        for char in text if text.endswith("\n") else text + "\n":
            if escaped:
                word, escaped = word if char == "\n" else (word or "") + char, False
            elif char == "\\" and quote != "'":
                escaped = True
            elif quote:
                quote, word = ("", word) if char == quote else (quote, (word or "") + char)
            elif char in "'\"":
                quote, word = char, word or ""
            elif char == "#" and word is None:
                yield words
                words = []
                break
            elif char in " \t\r\n;&|()`":
                words, word = words + ([] if word is None else [word]), None
                if char not in " \t\r":
                    closing = closing or _heredoc_end(words)
                    yield words
                    words = []
            else:
                word = (word or "") + char


def _heredoc_end(words: list[str]) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if "<<" in word and "<<<" not in word and " " not in word and "\n" not in word:
            return word.partition("<<")[2].lstrip("-") or following
    return ""
