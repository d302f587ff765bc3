"""The header and the footer, and the sizes at which the layout changes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..store.database import explain
from ..text import escape
from .actions import ACTIONS, SCREENS
from .styled import Line, plain

WIDE = 100
TALL = 28
_SMALLEST = (60, 15)
_LONGEST_NAME = 20

Part = tuple[Line, str]
"""Some text, and the action that a click on it runs."""


def hint(key: str, label: str, action: str = "") -> Part:
    return [(key, "key"), (f" {label}", "dim")], action


TYPING_HELP = [hint("F1", "help", "help")]


def typing_hints(*, completes: bool) -> list[Part]:
    return [hint("enter", "to the list"), hint("↑↓", "move"), *[hint("→", "complete")] * completes]


def failure(error: Exception) -> Line:
    problem = explain(error)
    return [(f"{problem.cause} ", "bad"), (problem.remedy, "")]


def width(parts: Iterable[Part]) -> int:
    """The columns that a bar needs for these, with its margins and gaps."""
    return sum(escape.width(plain(line)) + 2 for line, _ in parts)


def project_name(name: str) -> str:
    return escape.shorten(name, _LONGEST_NAME)


def hints(names: Iterable[str]) -> list[Part]:
    """A name may bring the word that suits its screen: `archive=forget`."""
    parts = (name.partition("=") for name in names)
    return [hint(ACTIONS[name].key, word or ACTIONS[name].label, name) for name, _, word in parts]


def tabs(project: str, current: str, badges: Mapping[str, str], *, narrow: bool) -> list[Part]:
    """In a narrow terminal, the other screens shrink to their digit and badge."""
    parts: list[Part] = [([(project, "strong"), (" ▾", "dim")], "project")]
    for number, (name, title) in enumerate(SCREENS.items(), 1):
        badge = badges.get(name, "")
        label = str(number) if narrow and name != current else f"{number} {title}"
        other: Line = [(label, "dim"), (badge, "warn")]
        parts.append(([(f"[{label}{badge}]", "key")] if name == current else other, f"show_{name}"))
    return parts


def too_small(width: int, height: int) -> str:
    if width >= _SMALLEST[0] and height >= _SMALLEST[1]:
        return ""
    return "Too small: {}x{}, needs {}x{}".format(width, height, *_SMALLEST)
