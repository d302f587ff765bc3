"""Announce lines: one per act, shown to the user and never sent to the model."""

from __future__ import annotations

import os

from ..text.escape import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..store.feed import Entry

_COLUMNS = 100
_MOST_LINES = 5
_CHINESE = {
    "inject": "注入",
    "recall": "召回",
    "remember": "记住",
    "curate": "修订",
    "error": "失败",
}


def lines(entries: Sequence[Entry], level: str) -> list[str]:
    if level == "off":
        return []
    told = [entry for entry in entries if level == "full" or entry.label != "recall"]
    return [line(entry.label, entry.text) for entry in told[-_MOST_LINES:]]


def line(label: str, text: str) -> str:
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if locale.startswith("zh"):
        label = _CHINESE.get(label, label)
    return shorten(f"memdeck ▸ {label} {text}", _COLUMNS)
