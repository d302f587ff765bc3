"""Pairs of active memories that may repeat or contradict each other."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .database import Store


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


def count_open(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM open_flags"))
