"""Announce lines: one per act, shown to the user and never sent to the model."""

from __future__ import annotations

import os

from ..store.feed import ERROR
from ..text.escape import one_line, shorten, width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..store.feed import Entry

_COLUMNS = 100
_MOST_LINES = 5
_WIDEST_POINTER = 44
_CHINESE = {
    "inject": "注入",
    "recall": "召回",
    "remember": "记住",
    "curate": "修订",
    "extract": "提炼",
    "consolidate": "整理",
    "save": "存档",
    "plan captured": "计划捕获",
    "plan synced": "计划同步",
    "directive": "指令",
    "advice": "提醒",
    "refusal": "拦截",
    "error": "失败",
}


def lines(entries: Sequence[Entry], level: str) -> list[str]:
    if level == "off":
        return []
    told = [entry for entry in entries if level == "full" or entry.label != "recall"]
    return [
        line(entry.label, entry.text, _pointer_to_log() if entry.label == ERROR else "")
        for entry in told[-_MOST_LINES:]
    ]


def line(label: str, text: str, ending: str = "") -> str:
    """The text gives way, so that the ending is always whole."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if locale.startswith("zh"):
        label = _CHINESE.get(label, label)
    return shorten(f"memdeck ▸ {label} {text}", _COLUMNS - width(ending)) + ending


def _pointer_to_log() -> str:
    from ..store.log import log_path

    path, user = log_path(), os.path.join(os.path.expanduser("~"), "")
    shown = os.path.join("~", path.removeprefix(user)) if path.startswith(user) else path
    pointer = f" See {one_line(shown)}"
    return pointer if width(pointer) <= _WIDEST_POINTER else " Run memdeck status"
