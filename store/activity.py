"""How much happened in each of the last weeks."""

from __future__ import annotations

from . import clock
from .database import Store

WEEK = 7 * clock.DAY
_MOMENTS = {
    "sessions": "SELECT started AS moment FROM sessions",
    "memories": "SELECT created AS moment FROM memories",
}


def by_week(store: Store, weeks: int) -> dict[str, list[int]]:
    """The sessions begun and the memories saved, oldest first. The last week ends now."""
    found = {}
    for name, moments in _MOMENTS.items():
        ago = f"SELECT max(0, CAST((? - moment) / {WEEK} AS INTEGER)), count(*) FROM ({moments})"
        counts = dict(store.rows(f"{ago} GROUP BY 1", (clock.now(),)))
        found[name] = [counts.get(week, 0) for week in reversed(range(weeks))]
    return found
