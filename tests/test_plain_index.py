"""The stand-in for tantivy finds what tantivy does."""

import random

import pytest
from history_cases import found, past  # noqa: F401

from memdeck.history import index, plain_index, ranking, search

pytest.importorskip("tantivy")

WORDS = (
    "cart ledger refund rounding bank export c++ parse_order timeout 连接超时 retry queue".split()
)
QUERIES = [
    *WORDS,
    "refund bank export",
    '"cart ledger"',
    '"bank retry" queue',
    "超",
    "orders",
    "nil",
]


def test_the_same_sessions_in_the_same_order(past, store, monkeypatch):  # noqa: F811
    """The messages are short, as tantivy rounds the lengths of longer ones."""
    pick = random.Random(1)
    for number in range(30):
        session = past(f"s{number}", at=1e9 + 1000 * number)
        for say in [session.user, session.reply] * pick.randint(1, 3):
            say(" ".join(pick.choices(WORDS, range(len(WORDS), 0, -1), k=pick.randint(2, 5))))
    expected = {query: found(store, query) for query in QUERIES}
    assert [query for query in QUERIES if not expected[query]] == ["nil"]
    for module in (index, ranking):
        monkeypatch.setattr(module, "tantivy", plain_index)
    monkeypatch.setattr(index, "FORMAT", "index-plain-")
    monkeypatch.setattr(index, "HEAD", plain_index.FILE)
    assert {query: found(store, query) for query in QUERIES} == expected

    rewritten = past("s0")
    rewritten.path.unlink()
    rewritten.user("A walrus instead")
    assert found(store, "walrus") == ["s0"]
    assert search.search(store, "walrus", search.Filters()).hits[0].snippet
