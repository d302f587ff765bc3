"""A result that is so many out of so many."""

from collections.abc import Iterable

from goals import Goal
from report import Row


def share(work: str, outcomes: Iterable[object], goal: Goal | None = None) -> Row:
    hits = [bool(outcome) for outcome in outcomes]
    return Row(
        work, 100 * sum(hits) / len(hits), "%", goal, {"Count": f"{sum(hits)} of {len(hits)}"}
    )
