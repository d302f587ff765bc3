"""Editing TOML text, through the same functions as `json_edit` has.

A new table goes at the end, and `remove` is the exact inverse of that. Both are done on the text,
because tomlkit counts the comments above a table as part of the one before, and drops them with it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import tomlkit

from memdeck.agents.base.description import KeyPath

from .json_edit import BOM

NAME = "TOML"
EMPTY = ""
_HEADER = re.compile(r"^[ \t]*\[[^\n]*\][ \t]*(?:#[^\n]*)?\r?$", re.MULTILINE)
_REMARKS = re.compile(r"(?:^[ \t]*(?:#[^\n]*)?\r?(?:\n|\Z))*+\Z", re.MULTILINE)


def loads(text: str) -> dict[str, Any]:
    """Parse TOML. Raises ValueError, which names the line if it can."""
    try:
        return tomlkit.parse(text.removeprefix(BOM)).unwrap()
    except RecursionError:
        raise ValueError("It is nested too deeply") from None
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from None


def insert(text: str, place: KeyPath, value: object) -> str:
    if isinstance(value, dict):
        newline = _newline(text)
        table = f"[{'.'.join(map(str, place))}]\n{tomlkit.dumps(value)}".replace("\n", newline)
        if not _is_inline(text, place[:-1]):
            return text + newline + table if text.removeprefix(BOM) else text + table
    return replace(text, place, value)


def replace(text: str, place: KeyPath, value: object) -> str:
    return _edit(text, place, lambda table: table.__setitem__(place[-1], value))


def remove(text: str, place: KeyPath, padding: str = "") -> str:
    """Take out a key or a table. `padding` matters only in JSON."""
    if _at(loads(text), place) is None:
        return text  # a table that only its children's headers made
    shorter = text
    while span := _section(shorter, place):
        shorter = shorter[: span[0]] + shorter[span[1] :]
    if _at(loads(shorter), place) is None:
        return shorter
    return _edit(shorter, place, lambda table: table.__delitem__(place[-1]))


def inside(text: str, place: KeyPath) -> str | None:
    """The names in a table, or None if there is no such table."""
    table = _at(loads(text), place)
    return ",".join(table) if isinstance(table, dict) else None


def _section(text: str, place: KeyPath) -> tuple[int, int] | None:
    """The span of the first table at or below a place, with the line end that `insert` added."""
    first = len(BOM) if text.startswith(BOM) else 0
    body = text[first:]
    headers = list(_HEADER.finditer(body))
    for at, header in enumerate(headers):
        if not (_opens(header[0], place) and _is_header(header)):
            continue
        end = next((later.start() for later in headers[at + 1 :] if _is_header(later)), len(body))
        start, before = header.start(), body[: header.start()]
        if remarks := _REMARKS.search(body, header.end(), end):
            end = remarks.start()
        if end == len(body) or before.endswith(("\n\n", "\n\r\n")):
            start = len(before.removesuffix("\n").removesuffix("\r"))
        return first + start, first + end
    return None


def _is_header(line: re.Match[str]) -> bool:
    """Whether a line in brackets is a header, and not a part of a long string or an array."""
    return _parses(line.string[: line.start()])


def _opens(header: str, place: KeyPath) -> bool:
    """Whether a header line opens a table at or below a place."""
    return _parses(header + "\n") and _at(loads(header + "\n"), place) is not None


def _parses(text: str) -> bool:
    try:
        loads(text)
    except ValueError:
        return False
    return True


def _is_inline(text: str, place: KeyPath) -> bool:
    """Whether a place holds an inline table, which cannot be added to under a header."""
    return isinstance(_at(tomlkit.parse(text.removeprefix(BOM)), place), tomlkit.items.InlineTable)


def _edit(text: str, place: KeyPath, change: Callable[[Any], None]) -> str:
    document = tomlkit.parse(text.removeprefix(BOM))
    change(_at(document, place[:-1]))
    edited = tomlkit.dumps(document)
    if text.count("\n") == text.count("\r\n") > 0:
        edited = re.sub(r"\r?\n", "\r\n", edited)
    return BOM + edited if text.startswith(BOM) else edited


def _at(value: Any, place: KeyPath) -> Any:
    for step in place:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
