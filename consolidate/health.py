"""How the model is doing and what it costs, in words that `status` and `doctor` share."""

from __future__ import annotations

from ..store import clock
from ..store.errors import MemdeckError
from ..store.settings import Settings
from ..text.escape import count
from . import ledger
from .backends import route


def check_model(settings: Settings) -> str:
    """What is in use. Raises if its last call failed."""
    if not settings.has_model:
        return "none chosen, so only rules run; `memdeck config llm.backend claude` chooses one"
    health = ledger.health(route(settings))
    worked = health.last_success
    last = f"last success {clock.local(worked)}" if worked else "no success yet"
    if health.failures:
        streak = f"{count(health.failures, 'failure')} in a row"
        raise MemdeckError(
            f"{route(settings)}: {health.failure} ({streak}; {last})",
            "Nothing is lost. Once the cause is fixed, `memdeck consolidate` catches up.",
        )
    return f"{route(settings)}, {last}"


def tokens(number: int) -> str:
    if number < 1000:
        return str(number)
    return f"{number / 1000:.{int(number < 10_000)}f}k"


def price(spend: ledger.Spend) -> str:
    """Nothing where the price is unknown, rather than $0."""
    if spend.dollars is None:
        return ""
    return f"${spend.dollars:.2f}" if spend.dollars >= 0.005 else "<$0.01"
