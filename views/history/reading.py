"""Messages laid out to be read: one row of a session, or all of it.

Nothing is cut for its length. A long text comes in parts, so that each is laid out quickly.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from memdeck.history.db.messages import FAILED, Message
from memdeck.history.search.query import HistoryQuery
from memdeck.store import clock
from memdeck.text.escape import count, shorten
from memdeck.views.core.actions import key
from memdeck.views.core.styled import Document, Line, Role, plain

SPEAKERS: dict[str, tuple[str, Role]] = {
    "user": ("you", "strong"),
    "automated": ("automated", "dim"),
    "assistant": ("agent", "accent"),
    "thinking": ("think", "dim"),
    "summary": ("sum", "dim"),
}
_PART = 60_000  # characters
_LINE_COSTS = 20
"""A line takes as long to lay out as this many characters more."""
_LINES_OF_A_FOLDED_OUTPUT = 6
_WIDEST_FOLDED_LINE = 200
_MARKDOWN, _PLAIN, _OUTPUT = "markdown", "plain", "output"


@dataclass(frozen=True)
class _Piece:
    """A stretch of a message's text."""

    message: Message
    text: str
    form: str
    """Markdown, plain text, a tool's output, or else the name of a language."""
    is_first: bool = False
    left_out: int = 0
    """How many more lines a folded output has."""


class Reading:
    """Messages as documents, of which `part` is the one that is shown.

    It opens at the first match in the `chosen` messages, or else at their start. What other tool
    calls printed is folded to a few lines.
    """

    def __init__(
        self,
        messages: Sequence[Message],
        chosen: Collection[int],
        query: HistoryQuery,
        title: str,
    ) -> None:
        self._query, self._title = query, title
        self._has_headings = len(messages) > 1
        pieces = [p for m in messages for p in _pieces(m, is_folded=m.position not in chosen)]
        own = [piece for piece in pieces if piece.message.position in chosen]
        self._start = next((piece for piece in own if query.spans(piece.text)), own[0])
        self.parts = _in_parts(pieces)
        self.part = next(at for at, part in enumerate(self.parts) if self._holds_start(part))

    def _holds_start(self, part: list[_Piece]) -> bool:
        return any(piece is self._start for piece in part)

    @property
    def position(self) -> Line:
        """Which part is shown, if there are several."""
        return [(f"part {self.part + 1} of {len(self.parts)}", "dim")] if self.parts[1:] else []

    def document(self) -> tuple[Document, int]:
        """The part that is shown, and the paragraph at which to open it."""
        document, start = Document(self._title), 0
        if self.part:
            document.offer(key("previous_tab"), "the part before this")
        for piece in self.parts[self.part]:
            if piece.is_first and document.paragraphs:
                document.gap()
            first = len(document.paragraphs)
            if piece.is_first and (self._has_headings or piece.message.is_call):
                document.add(*_heading(piece.message))
            for line in _rendered(piece):
                document.add(*marked(self._query, line))
            if piece.left_out:
                document.say(f"… {count(piece.left_out, 'more line')}", "dim")
            if piece is self._start:
                start = _first_match(document, first)
        if self.part + 1 < len(self.parts):
            document.gap().offer(key("next_tab"), "the next part")
        return document, start


def marked(query: HistoryQuery, line: Line) -> Line:
    """A line with what the query matches in it marked."""
    if query.is_empty or not (spans := query.spans(plain(line))):
        return line
    result: Line = []
    offset = 0
    for text, role in line:
        at = 0
        for start, end in spans:
            start, end = max(at, start - offset), min(len(text), end - offset)
            if start < end:
                result += [(text[at:start], role), (text[start:end], "match")]
                at = end
        result.append((text[at:], role))
        offset += len(text)
    return result


def _first_match(document: Document, first: int) -> int:
    """The first paragraph from `first` on that has a match, or else `first`."""
    later = enumerate(document.paragraphs[first:], first)
    return next((at for at, (_, line) in later if any(role == "match" for _, role in line)), first)


def _heading(message: Message) -> Line:
    who, role = SPEAKERS.get(message.kind, (message.tool or message.kind, "info"))
    failed: Line = [("  failed", "bad")] if message.outcome == FAILED else []
    marks: Line = [("  taken back", "warn")] if message.taken_back else []
    time = clock.local(message.time, "%H:%M")
    return [(f"● {who}", role), (f"  {time}", "dim"), *failed, *marks]


def _pieces(message: Message, *, is_folded: bool) -> Iterator[_Piece]:
    """A message's text, its new code and its output, each in stretches that fit a part."""
    is_agents = message.kind in ("assistant", "thinking", "summary")
    form = _MARKDOWN if is_agents else "bash" if message.kind == "command" else _PLAIN
    for at, text in enumerate(_stretches(message.text) or [""]):
        yield _Piece(message, text, form, is_first=not at)
    suffix = message.text.partition("\n")[0].rpartition(".")[2]
    language = "diff" if message.kind == "patch" else suffix if suffix.isalnum() else _PLAIN
    for text in _stretches(message.new_text):
        yield _Piece(message, text, language)
    if not is_folded:
        yield from (_Piece(message, text, _OUTPUT) for text in _stretches(message.output))
    elif lines := message.output.strip("\n").splitlines():
        shown = lines[:_LINES_OF_A_FOLDED_OUTPUT]
        text = "\n".join(shorten(line, _WIDEST_FOLDED_LINE) for line in shown)
        yield _Piece(message, text, _OUTPUT, left_out=len(lines) - len(shown))


def _cost(text: str) -> int:
    return len(text) + _LINE_COSTS * (text.count("\n") + 2)


def _stretches(text: str) -> list[str]:
    """Split a text that is too long for a part, between paragraphs or words if it can be."""
    text = text.strip("\n")
    if _cost(text) <= _PART:
        return [text] if text else []
    middle = len(text) // 2
    breaks = (text.rfind(gap, middle // 2, middle) for gap in ("\n\n", "\n", " "))
    at = next((at for at in breaks if at > 0), middle)
    return _stretches(text[:at]) + _stretches(text[at:])


def _in_parts(pieces: list[_Piece]) -> list[list[_Piece]]:
    parts: list[list[_Piece]] = []
    room = 0
    for piece in pieces:
        if (cost := _cost(piece.text)) > room:
            parts.append([])
            room = _PART
        parts[-1].append(piece)
        room -= cost
    return parts


def _rendered(piece: _Piece) -> list[Line]:
    from . import rendering  # Its libraries take a while to load.

    if not piece.text:
        return []
    if piece.form == _MARKDOWN:
        return rendering.markdown(piece.text)
    if piece.form == _OUTPUT:
        return rendering.verbatim(piece.text, "bad" if piece.message.outcome == FAILED else "dim")
    if piece.form == _PLAIN:
        return rendering.verbatim(piece.text)
    return rendering.code(piece.text, piece.form)
