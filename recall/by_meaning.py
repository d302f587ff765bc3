"""Adding what a prompt means to the words that it shares with each memory.

The more memories there are, the nearer some come to any prompt by chance. So a memory counts for
how far it stands out from the nearest few.
"""

from __future__ import annotations

from ..store import meaning
from ..store.database import Store
from ..store.memories import GLOBAL_IDS
from .ranking import THRESHOLD, Match

_CROWD = 8  # the place of the memory that shows how near chance comes
_UNRELATED = 0.2  # the likeness that says nothing
_CHANCE = 0.6  # how much of the crowd's likeness above that is taken off
_WORDS = 0.15  # the likeness that a match of words at its threshold is worth
_ENOUGH = 0.5
_WORTH_SHOWING = 0.3


def combine(store: Store, prompt: str, matches: list[Match]) -> list[Match]:
    """The same matches and others, best first, on the same scale. No score is lowered."""
    if (encoder := meaning.encoder(store)) is None:
        return matches
    from ..store.vectors import near

    by_id = {match.id: match for match in matches}
    alike = near(store, encoder, prompt, _CROWD, list(by_id))
    crowd = [*alike.values(), *[0.0] * _CROWD][_CROWD - 1]
    chance = _CHANCE * max(crowd - _UNRELATED, 0)
    for number, likeness in alike.items():
        if number in by_id or likeness >= _WORTH_SHOWING:
            match = by_id.setdefault(number, Match(id=number, score=0.0, words=[]))
            evidence = likeness - chance + _WORDS * match.score / THRESHOLD
            match.score = max(match.score, THRESHOLD * evidence / _ENOUGH)
            match.likeness = likeness
    return sorted(by_id.values(), key=lambda match: (-match.score, match.id > GLOBAL_IDS))
