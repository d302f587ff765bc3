"""How much has been written since the last consolidation."""

from __future__ import annotations

from ..store import feed
from ..store.database import Store
from ..store.struct import Struct

DUE_AT = 50


class Backlog(Struct):
    memories: int
    waiting: int
    """Observations that await extraction."""
    lapsed: int
    """Observations that stopped waiting because too many did."""


def backlog(store: Store) -> Backlog:
    written = store.value(
        "SELECT count(*) FROM memories INDEXED BY memories_origin WHERE active AND id > ?",
        (store.state("consolidated through"),),
    )
    return Backlog(
        memories=written, waiting=feed.count_waiting(store), lapsed=feed.count_lapsed(store)
    )
