"""Cheap questions by which a watcher learns what has changed."""

from __future__ import annotations

from collections.abc import Sequence

from .database import Store
from .memories import id_list


def data_version(store: Store) -> int:
    """Changes whenever another connection commits."""
    return int(store.value("PRAGMA data_version"))


def newest_entry(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM feed"))


def flagged_among(store: Store, ids: Sequence[int]) -> set[int]:
    listed = id_list(ids)
    pairs = store.rows(
        f"SELECT older, newer FROM open_flags WHERE older IN ({listed}) OR newer IN ({listed})"
    )
    return {number for pair in pairs for number in pair}


def touched_by(store: Store, step: int) -> list[int]:
    """The memories that a step changed."""
    return store.column(
        "SELECT DISTINCT value ->> 0 FROM journal, json_each(changes) WHERE journal.id = ?", (step,)
    )
