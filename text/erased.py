"""Knowing an erased text when it comes again, without keeping it."""

from collections.abc import Sequence
from hashlib import blake2b

_ANCHOR = 3

Mark = tuple[bytes, int, str, int]
"""A text's digest and length, and three letters, with their offset, that say where to try it."""


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()


def mark(text: str) -> Mark:
    text = _folded(text)
    longest = max(text.split(), key=len)
    offset = text.index(longest) + max(len(longest) - _ANCHOR, 0) // 2
    return digest(text), len(text), text[offset : offset + _ANCHOR], offset


def found_in(text: str, marks: Sequence[Mark]) -> bool:
    """Whatever the letter case and the spacing. `port 80` is not found in `port 8080`."""
    folded = _folded(text) if marks else ""
    for wanted, length, anchor, offset in marks:
        at = folded.find(anchor, offset)
        while at >= 0:
            end = at - offset + length
            in_a_number = end < len(folded) and folded[end - 1 : end + 1].isdigit()
            if not in_a_number and digest(folded[at - offset : end]) == wanted:
                return True
            at = folded.find(anchor, at + 1)
    return False


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
