"""Whether two titles name the same piece of work. A near miss is worse than no match."""

from __future__ import annotations

from ..text.words import is_cjk, split, stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_FILLER = frozenset("a an the this that our its all some new please 的 了 一 个 下 を".split())
_NEGATIONS = frozenset("not no never don dont without except but 不 别 勿 没".split())
_QUALIFIERS = frozenset("in for with using via on of at to into from by so ,".split())
_DIRECTED = frozenset("to into from before after than with over instead".split())
_VERBS = {
    stem(word): group.split()[0]
    for group in (
        "add implement create write build",
        "remove delete drop",
        "fix repair",
        "run execute",
    )
    for word in group.split()
}
_BREAKS = str.maketrans(dict.fromkeys("(:;,—（：，", " BREAK_ "))
SAME, QUALIFIED = 2, 1


def likeness(one: str, other: str) -> int:
    """SAME, QUALIFIED if one only adds a closing phrase such as "in cart.py", or else 0."""
    short, long = sorted((_words(one), _words(other)), key=len)
    plain = [[word for word in words if word != ","] for words in (short, long)]
    if not plain[0]:
        return SAME if one.strip() == other.strip() else 0
    if plain[0] == plain[1] or _is_reordered(*plain):
        return SAME
    added = long[len(short) :]
    if len(short) >= 2 and long[: len(short)] == short and _NEGATIONS.isdisjoint(added):
        return QUALIFIED * (added[0] in _QUALIFIERS or added[0] == stem("using"))
    return 0


def assign(wanted: Sequence[Sequence[str]], titles: Sequence[str]) -> dict[int, int]:
    """Pair each wanted item, known by any of its wordings, with at most one title, by position."""
    scores = [
        [max(likeness(name, title) for name in names) for title in titles] for names in wanted
    ]
    paired: dict[int, int] = {}
    for level in (SAME, QUALIFIED):
        for item, row in enumerate(scores):
            free = [
                at for at, score in enumerate(row) if score == level and at not in paired.values()
            ]
            # "Write tests" could be either of "Write tests for login" and "... for logout".
            if item not in paired and free and (level == SAME or row.count(level) == 1):
                paired[item] = free[0]
    return paired


def _is_reordered(one: list[str], other: list[str]) -> bool:
    """`Write login tests` and `Write tests for login`."""
    if one[0] != other[0] or is_cjk(one[0][0]) or not _DIRECTED.isdisjoint(one + other):
        return False
    links = {"for", "of"}
    has_link = links.isdisjoint(one) != links.isdisjoint(other)
    return has_link and sorted(w for w in one if w not in links) == sorted(
        w for w in other if w not in links
    )


def _words(title: str) -> list[str]:
    written = split(title[:400].translate(_BREAKS))
    if (
        written[:1]
        and written[0].lower() in ("step", "task", "步骤")
        and written[1:2]
        and written[1].isdigit()
    ):
        written = written[2:]
    elif title.lstrip()[:4].lstrip("0123456789")[:2] in (". ", ") "):
        written = written[1:]
    words: list[str] = []
    for word in written:
        if word == "BREAK_":
            words += [","] * bool(words)
        else:
            parts = list(word) if is_cjk(word[0]) else [word.lower()]
            words += [stem(part) or part for part in parts if part not in _FILLER]
    return [_VERBS.get(words[0], words[0]), *words[1:]] if words else []
