"""Counts over a whole store."""

from __future__ import annotations

from typing import Any

import apsw

from . import feed, flags, memories
from .database import Store


def statistics(store: Store) -> dict[str, Any]:
    active = memories.count_active(store)
    by_category = (
        "SELECT category, count(*) FROM memories WHERE active GROUP BY 1 ORDER BY 2 DESC, 1"
    )
    return {
        "sessions": store.value("SELECT count(*) FROM sessions"),
        "active": active,
        "archived": store.value("SELECT count(*) FROM memories") - active,
        "pinned": store.value("SELECT count(*) FROM memories WHERE active AND pinned"),
        "categories": dict(store.rows(by_category)),
        "topics": len(topics(store)),
        "chains": store.value(
            "SELECT count(*) FROM memories WHERE successor IS NULL"
            " AND id IN (SELECT successor FROM memories WHERE successor IS NOT NULL)"
        ),
        "flagged": flags.count_open(store),
        "waiting": feed.count_waiting(store),
    }


def topics(store: Store) -> dict[str, int]:
    """Each topic with its count of active memories, the largest first."""
    return dict(
        store.rows(
            "SELECT topic, count(*) FROM memories WHERE active AND topic != ''"
            " GROUP BY topic COLLATE NOCASE ORDER BY 2 DESC, 1"
        )
    )


def tags(store: Store) -> list[str]:
    listed = store.column("SELECT DISTINCT tags FROM memories WHERE active AND tags != ''")
    return sorted({tag for lines in listed for tag in lines.split("\n")})


def agents(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT agent FROM memories WHERE agent != '' ORDER BY 1")


def verify(store: Store) -> None:
    """Raise if SQLite's own check finds the file damaged."""
    if (verdict := store.value("PRAGMA quick_check(1)")) != "ok":
        raise apsw.CorruptError(verdict)
