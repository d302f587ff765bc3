"""The words that the search index holds of a text: as they were written, in lower case."""

from ..text import words

_LONGEST_WORD = 100
_MOST_CHUNKS = 100_000
_PLAIN = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256)).lower()
# `A` for what may need more than lower case: a capital, another script, or the end of C++ or C#.
_KINDS = bytes(
    ord("A" if c > 127 or chr(c).isupper() or c in b"+#" else "a" if chr(c).isalnum() else " ")
    for c in range(256)
)


class Splitter(dict[bytes, tuple[bytes, bytes]]):
    """Most of a text needs only a table of bytes. This remembers each chunk that needed more."""

    def __missing__(self, chunk: bytes) -> tuple[bytes, bytes]:
        """Its words, and the parts of those in camel case."""
        text = chunk.decode()
        found: list[str] = []
        parts: list[str] = []
        for word in (text,) if chunk.isalnum() else words.split(text):
            if words.is_cjk(word[0]):
                whole, pairs = words.analyse(word)
                found += pairs or [whole]
            elif len(word) <= _LONGEST_WORD:
                found.append(words.fold(word))
                if len(own := words.identifier_parts(word)) > 1:
                    parts += map(words.fold, own)
        split = " ".join(found).encode(), " ".join(parts).encode()
        if len(self) > _MOST_CHUNKS:
            self.clear()
        if len(chunk) <= _LONGEST_WORD:
            self[chunk] = split
        return split

    def split(self, text: bytes) -> tuple[bytes, bytes]:
        """The words in order, and the parts of those in camel case, each set apart by spaces."""
        kinds = (b" %b " % text).translate(_KINDS).replace(b" A", b" a")[1:]
        pieces: list[bytes] = []
        parts = []
        end = 0
        while (at := kinds.find(65, end)) >= 0:
            start = kinds.rfind(32, 0, at) + 1
            before, end = text[end:start], kinds.find(32, at)
            found, own = self[text[start:end]]
            pieces += (before, found)
            parts.append(own)
        pieces.append(text[end:])
        return b"".join(pieces).translate(_PLAIN), b" ".join(parts)

    def indexed(self, text: bytes) -> str:
        """The parts come last, so that a phrase has the same words whatever its letter case."""
        return b" ".join(self.split(text)).decode()


def of_phrase(text: str) -> list[str]:
    return Splitter().split(text.encode())[0].decode().split()
