"""The SQL that a person has run in the dashboard, one statement to a line of a file."""

from __future__ import annotations

import os

from ..text.redact import clean
from .database import Store
from .files import replace_file

_MOST = 100


def path(store: Store) -> str:
    return os.path.join(store.folder, "queries.txt")


def past(store: Store) -> list[str]:
    """The latest first."""
    try:
        with open(path(store), encoding="utf-8", errors="replace") as file:
            return [line.strip() for line in file if line.strip()]
    except FileNotFoundError:
        return []


def note(store: Store, sql: str) -> None:
    kept = list(dict.fromkeys((clean(sql).strip(), *past(store))))[:_MOST]
    store.make_folder()
    replace_file(path(store), "".join(f"{line}\n" for line in kept).encode(errors="replace"))
