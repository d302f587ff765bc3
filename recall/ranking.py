"""Which memories a prompt is about, and how sure that is.

BM25 orders matches but cannot say when none is good, since its scale moves with the store's size.
So a match is scored in units of "one rare word in common", which one threshold can judge in a
store of any size.
"""

from __future__ import annotations

from math import log

from ..store import index
from ..store.index import Indexed
from ..store.memories import GLOBAL_IDS
from ..store.struct import Struct
from ..text.common import is_everyday
from ..text.words import content_terms, is_cjk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.database import Store

THRESHOLD = 0.95
_NOMINEES = 12
_MOST_TERMS = 64
_ASSUMED_STORE = 100  # in a smaller store, a word's rarity says little
_EVERYDAY = 0.35
_FRAGMENT = 0.6  # a pair of CJK letters, a part of an identifier or a short number
_CENTRAL = 1.25  # a word that the memory has in its text and a cue, or in two cues
_CUE = 0.5
_COVERAGE = 0.25  # the power of the share of the prompt that is matched


class Match(Struct):
    id: int
    score: float
    words: list[str]
    """The prompt's words that the memory holds, the weightiest first."""


def rank(store: Store, prompt: str) -> list[Match]:
    """Memories that share words with a prompt, best first; of equals, the project's."""
    words = content_terms(prompt)
    if len(set(words.values())) < 2:
        return []
    telling = _most_telling(words)
    postings = {own: index.Postings(own, telling) for own in store.layers}
    counts: dict[str, int] = {}
    for term, held in (pair for each in postings.values() for pair in each.counts.items()):
        counts[term] = counts.get(term, 0) + held
    if not counts:
        return []
    weights = _weights(words, counts, sum(each.size for each in postings.values()) + _ASSUMED_STORE)
    matches = [
        _score(nominee, words, weights)
        for own, each in postings.items()
        if each.counts
        for nominee in index.read(own, each.nearest(_NOMINEES, weights))
    ]
    return sorted(matches, key=lambda match: (-match.score, match.id > GLOBAL_IDS, -match.id))


def _most_telling(words: dict[str, str]) -> list[str]:
    """Of a long prompt: its opening and its close, where the request is, before everyday words."""
    terms = [term for term, word in words.items() if not is_everyday(word)]
    if len(terms) > _MOST_TERMS:
        return terms[: _MOST_TERMS // 2] + terms[-_MOST_TERMS // 2 :]
    return [*terms, *(term for term in words if term not in terms)][:_MOST_TERMS]


def _weights(words: dict[str, str], frequency: dict[str, int], size: int) -> dict[str, float]:
    sharing: dict[str, int] = {}
    for word in words.values():
        sharing[word] = sharing.get(word, 0) + 1
    weights = {}
    for term, word in words.items():
        weight = log(size / frequency.get(term, 1)) / log(size)
        if is_everyday(word) or (sharing[word] > 1 and is_everyday(term)):
            weight *= _EVERYDAY
        elif is_cjk(term[0]) or sharing[word] > 1 or (len(term) < 3 and not term.isalpha()):
            weight *= _FRAGMENT
        weights[term] = weight
    return weights


def _score(nominee: Indexed, words: dict[str, str], weights: dict[str, float]) -> Match:
    evidence: dict[str, float] = {}
    for phrase in (nominee.text, *nominee.cues, nominee.labels):
        for term in filter(weights.__contains__, phrase):
            evidence[term] = weights[term] * (_CENTRAL if term in evidence else 1)
    coverage = sum(weights[term] for term in evidence) / sum(weights.values())
    likeness = max((_likeness(cue, weights) for cue in nominee.cues), default=0.0)
    weightiest = sorted(evidence, key=lambda term: (-evidence[term], term))
    return Match(
        id=nominee.id,
        score=(sum(evidence.values()) + _CUE * likeness) * coverage**_COVERAGE,
        words=list(dict.fromkeys(words[term] for term in weightiest)),
    )


def _likeness(cue: set[str], weights: dict[str, float]) -> float:
    """Words that one cue has in common with the prompt count again, the weightiest aside."""
    shared = sorted(weights[term] for term in cue if term in weights)
    return sum(shared[:-1])
