"""What each session was told, and how much use each memory gets."""

from __future__ import annotations

from ..text import jsontext
from .memories import id_list
from .struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .database import Store

START = "session start"
PROMPT = "prompt"
SUBAGENT = "subagent start"
_MOST_KEPT = 2_000


class Delivery(Struct):
    occasion: str
    text: str
    shown: Sequence[int] = ()
    """The memories given in full. A preview or an index line does not count."""
    layers: Sequence[dict[str, Any]] = ()
    """For each layer: its name, size, the ids in it and how many entries were cut."""


class Usage(Struct):
    starts: int = 0
    recalls: int = 0
    last: float | None = None


def add(store: Store, delivery: Delivery, session: int, time: float) -> None:
    layers = jsontext.dumps(delivery.layers)
    number = store.value(
        "INSERT INTO deliveries VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
        (time, session, delivery.occasion, id_list(delivery.shown), layers, delivery.text),
    )
    store.rows("DELETE FROM deliveries WHERE id <= ?", (number - _MOST_KEPT,))
    counts = (delivery.occasion == START, delivery.occasion == PROMPT)
    store.db.executemany(
        """INSERT INTO usage VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
        SET starts = starts + ?2, recalls = recalls + ?3, last = max(last, ?4)""",
        [(memory, *counts, time) for memory in delivery.shown],
    )


def usage(store: Store, memory: int) -> Usage:
    found = store.rows("SELECT starts, recalls, last FROM usage WHERE memory = ?", (memory,))
    return Usage(starts=found[0][0], recalls=found[0][1], last=found[0][2]) if found else Usage()


def of_memory(store: Store, memory: int, limit: int) -> list[tuple[float, str, str, str]]:
    """Time, occasion, agent and session title of the latest deliveries that showed a memory."""
    return store.rows(
        """SELECT time, occasion, agent, title FROM deliveries
        JOIN sessions ON sessions.id = session
        WHERE instr(',' || deliveries.shown || ',', ?) ORDER BY deliveries.id DESC LIMIT ?""",
        (f",{memory},", limit),
    )
