"""Finding the quotations of some texts in another, and taking them out."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Any

import apsw

from .forgotten import PLACEHOLDER

Rewrite = Callable[[str], str]
_LETTER = re.compile(r"&lt;|\\[nrt]|([^\W_])")  # escapes stand for no letter
_WORD = re.compile(r"&lt;|\\[nrt]|([^\W_]{1,8})")
_CUT = re.compile(r"[^\w…]{0,4}…")
_HEAD = 12  # letters that a quotation must have if it is cut short


class Quotes:
    """Only letters and digits count, so a quotation may be wrapped, escaped or cut short."""

    def __init__(self, texts: Sequence[str]) -> None:
        wanted = {(_anchor(text), "".join(_letters(text)[0])) for text in texts}
        self._wanted = sorted((pair for pair in wanted if pair[1]), key=lambda pair: -len(pair[1]))
        self._wordless = {text for text in texts if not _anchor(text)}

    def without(self, text: str) -> str:
        lower = text.casefold()
        for anchor, wanted in self._wanted:
            if anchor in lower:
                text = _without(text, wanted)
        for symbols in self._wordless:
            text = text.replace(symbols, PLACEHOLDER)
        return text


def rewritten(value: Any, rewrite: Rewrite) -> Any:
    """A stored value with each string in it rewritten. JSON stays JSON."""
    if isinstance(value, bytes) and apsw.jsonb_detect(value):
        data = apsw.jsonb_decode(value)
        return value if (kept := _each(data, rewrite)) == data else apsw.jsonb_encode(kept)
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            data = json.loads(value)
            return value if (kept := _each(data, rewrite)) == data else json.dumps(kept)
    return rewrite(value) if isinstance(value, str) else value


def _each(data: Any, rewrite: Rewrite) -> Any:
    if isinstance(data, dict):
        return {key: _each(value, rewrite) for key, value in data.items()}
    if isinstance(data, list):
        return [_each(item, rewrite) for item in data]
    return rewritten(data, rewrite)


def _anchor(text: str) -> str:
    """Part of a word that even a short quotation holds, by which most texts are ruled out."""
    pieces = [match[1] for match in _WORD.finditer(text) if match[1]]
    return max(pieces[:3], key=len, default="").casefold()


def _letters(text: str) -> tuple[list[str], list[int]]:
    """Each letter and digit in lower case, and where it is."""
    found = [match for match in _LETTER.finditer(text) if match[1]]
    return [match[1].casefold()[0] for match in found], [match.start() for match in found]


def _without(text: str, wanted: str) -> str:
    letters, places = _letters(text)
    held, parts, done = "".join(letters), [], 0
    at = held.find(wanted[:_HEAD])
    while at >= 0:
        size = sum(takewhile(bool, map(eq, held[at : at + len(wanted)], wanted)))
        start, end = places[at], places[at + size - 1] + 1
        is_whole = size == len(wanted) and not _is_part(text, start, end, size)
        if is_quote := is_whole or bool(size >= _HEAD and _CUT.match(text, end)):
            parts += [text[done:start], PLACEHOLDER]
            done = end
        at = held.find(wanted[:_HEAD], at + (size if is_quote else 1))
    return "".join([*parts, text[done:]])


def _is_part(text: str, start: int, end: int, size: int) -> bool:
    """Of a longer number; or, if it is short, of a longer word."""
    edges = (text[max(0, start - 1) : start + 1], text[end - 1 : end + 1])
    before, after = (edge if len(edge) == 2 and edge.isascii() else "" for edge in edges)
    return after.isdigit() or (size < _HEAD and (before.isalnum() or after.isalnum()))
