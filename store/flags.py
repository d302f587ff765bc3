"""Pairs of active memories that may repeat or contradict each other."""

from __future__ import annotations

from .memories import id_list
from .struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .database import Store


class Flag(Struct):
    id: int
    older: int
    newer: int
    reason: str


def flag(store: Store, older: int, newer: int, reason: str) -> None:
    store.rows(
        "INSERT OR IGNORE INTO flags (older, newer, reason) VALUES (?, ?, ?)",
        (*sorted((older, newer)), reason),
    )


def partners(store: Store, memory: int) -> list[tuple[int, str]]:
    """The memories flagged together with this one, each with the reason."""
    return store.rows(
        "SELECT iif(older = ?1, newer, older), reason FROM open_flags WHERE ?1 IN (older, newer)",
        (memory,),
    )


def open_pairs(store: Store) -> list[Flag]:
    rows = store.rows("SELECT id, older, newer, reason FROM open_flags ORDER BY id")
    return [Flag(id=row[0], older=row[1], newer=row[2], reason=row[3]) for row in rows]


def ever_raised(store: Store) -> set[tuple[int, int]]:
    return set(store.rows("SELECT older, newer FROM flags"))


def among(store: Store, ids: Sequence[int]) -> set[int]:
    listed = id_list(ids)
    pairs = store.rows(
        f"SELECT older, newer FROM open_flags WHERE older IN ({listed}) OR newer IN ({listed})"
    )
    return {number for pair in pairs for number in pair}


def count_open(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM open_flags"))
