"""What the commands share: `--project`, `--json`, and printing."""

from __future__ import annotations

import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from memdeck.curate.operations import open_store
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from memdeck.store.markdown import scopes
from memdeck.store.memory.memories import CATEGORIES, SCOPE_MARKS, Memory
from memdeck.text.escape import one_line, shorten, visible


class Number(click.types.IntParamType):
    """A whole number in a range. Unlike `click.IntRange`, it adds no formula to the help."""

    name = "n"

    def __init__(self, least: int, most: int) -> None:
        self._range = click.IntRange(least, most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return self._range.convert(value, param, ctx)


LIMIT = Number(1, 2**31)
CATEGORY = click.Choice(CATEGORIES, case_sensitive=False)
Handler = Callable[..., int | None]

project_option = click.option(
    "--project", metavar="PATH", help="Act on this project, not the one you are in."
)
_LONGEST_TEXT = 16_000_000
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


class Call:
    """One run of a command: its project, and where its result goes."""

    def __init__(self, project: str | None, as_json: bool, on_memories: bool = False) -> None:
        self.on_memories = on_memories
        given = click.get_current_context().find_root().params
        self.as_json = as_json or bool(given.get("as_json"))
        self.project: str | None = project or given.get("project")

    @property
    def directory(self) -> str:
        """The folder that `--project` names, or else the current one."""
        named = os.path.expanduser(self.project or "")
        if named and not os.path.isdir(named):
            raise MemdeckError(
                f"{self.project} is not a folder.", "Pass --project a project's folder."
            )
        try:
            return named or os.getcwd()
        except FileNotFoundError:
            raise MemdeckError(
                "The current folder has been deleted.", "Change to another, or pass --project PATH."
            ) from None

    @functools.cached_property
    def store(self) -> Store:
        """The project's store, which is opened on first use and closed when the command ends."""
        opening = open_store(self.directory, or_global=self.on_memories)
        store = click.get_current_context().with_resource(opening)
        if self.on_memories:
            for fault in scopes.damaged(store):
                self.note(f"Left out {fault}")
        return store

    def show(self, data: object, lines: Iterable[str], *, otherwise: str = "") -> None:
        """Print the data with `--json`, and else the lines, or `otherwise` if there are none.

        Stored text in the lines must be escaped already.
        """
        if self.as_json:
            click.echo(json.dumps(data))
        elif text := "\n".join(lines):
            click.echo(text)
        elif otherwise:
            self.note(otherwise)

    def note(self, text: str) -> None:
        """Say something about the result, on stderr so that a pipe stays clean."""
        click.secho(one_line(text), err=True, dim=True)


def command(
    name: str | None = None, *, on_memories: bool = False, cls: type[click.Command] = click.Command
) -> Callable[[Handler], click.Command]:
    """Make a command of a function that takes a `Call` and returns its exit status, if any.

    With `on_memories`, the command reports damaged memory files, and outside a project it acts on
    the global store.
    """

    def decorate(handler: Handler) -> click.Command:
        @functools.wraps(handler)
        def callback(project: str | None, as_json: bool, **values: Any) -> int | None:
            return handler(Call(project, as_json, on_memories), **values)

        made = click.command(name, cls=cls)(callback)
        project_option(made)
        return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(made)

    return decorate


def can_ask() -> bool:
    """Whether a person at a terminal can see a question on stderr and answer it."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def text_argument(text: str) -> str:
    """The text, or for `-` what is piped in."""
    try:
        return read_text("-") if text == "-" else text
    except UnicodeDecodeError:
        raise MemdeckError(
            "The piped text is not UTF-8.", "Convert it to UTF-8, or give it as an argument."
        ) from None


def read_text(path: str) -> str:
    """Read a UTF-8 file, or stdin for `-`."""
    with click.open_file(path, encoding="utf-8-sig") as file:
        text: str = file.read(_LONGEST_TEXT + 1)
    if len(text) > _LONGEST_TEXT:
        raise MemdeckError(f"The text has over {_LONGEST_TEXT:,} characters.", "Shorten it.")
    return text


def split_tags(tags: str | None) -> list[str] | None:
    from memdeck.store.memory import drafts

    return None if tags is None else drafts.split_tags(tags)


def fit(text: str, used: int) -> str:
    """Stored text as one line: cut to the terminal's width, but whole in a pipe."""
    if not sys.stdout.isatty():
        return one_line(text)
    return shorten(text, max(30, (os.get_terminal_size().columns or 100) - used))


def wrapped(text: str, indent: str = "") -> str:
    """A paragraph: broken between words in a terminal, but one line in a pipe."""
    import textwrap

    if not sys.stdout.isatty():
        return indent + one_line(text)
    room = min(os.get_terminal_size().columns or 100, 100) - 1
    return textwrap.fill(
        one_line(text),
        room,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,  # a path or a key stays whole, to be copied
    )


def hanging(text: str, used: int) -> str:
    """A paragraph that ends a line of which `used` columns are taken, and stays in its column."""
    return wrapped(text, " " * used)[used:]


def memory_lines(memories: Sequence[Memory], *, quoted: bool = False) -> Iterable[str]:
    """A row for each memory. In a terminal, or if `quoted`, the user's words follow it."""
    digits = max((len(memory.label) for memory in memories), default=0)
    mark_width = max((len(SCOPE_MARKS[memory.scope]) for memory in memories), default=0)
    for memory in memories:
        star = "★" if memory.pinned else " "
        mark = SCOPE_MARKS[memory.scope].ljust(mark_width)
        lead = f"{memory.label:<{digits}} {star}{mark} {memory.category:<8} {memory.importance}  "
        state = "" if memory.active else f"[{one_line(memory.fate)}] "
        if len(memory.said) > 1:
            state += f"[said {len(memory.said):,}×] "
        line = click.style(lead, fg="cyan") + state + fit(memory.text, len(lead + state))
        if memory.quote and (quoted or sys.stdout.isatty()):
            line += quotation_line(memory, len(lead))
        yield line


def quotation_line(memory: Memory, indent: int) -> str:
    """A line break and the user's words behind a memory, unless they only repeat its text."""
    from memdeck.views.memories.quotations import beside_text

    words = beside_text(memory)
    return "\n" + " " * indent + click.style(fit(words, indent), dim=True) if words else ""


def field_lines(fields: Iterable[tuple[str, object]]) -> list[str]:
    """Names and values as aligned lines. Empty values are left out."""
    given = [(name, value) for name, value in fields if value not in ("", None)]
    width = max((len(name) for name, _ in given), default=0)
    return [
        click.style(f"{name:<{width}}  ", dim=True) + visible(str(value)) for name, value in given
    ]


def check_lines(state: str, subject: str, detail: str, remedy: str) -> list[str]:
    """A check as `[OK]`, `[WARN]` or `[FAIL]` and its subject, then its detail and remedy.

    Pad the subjects of a list to one width, and the details line up.
    """
    label = f"[{state.upper()}]".ljust(6)
    used = len(f"{label} {subject} ")
    line = f"{click.style(label, fg=_COLOURS[state])} {subject} {hanging(detail, used)}"
    return [line, wrapped(remedy, " " * used)] if remedy else [line]
