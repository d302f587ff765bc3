"""Removing private spans, terminal codes and credentials before text is stored, cut or sent.

The rules use no regular expressions, which every hook would have to compile. Each jumps between
landmarks with `str.find` and reads a bounded stretch around each, or else resumes after what it
read, so the time is linear in the text.
"""

from . import recurring
from .ansi import find_past_spelled_codes, has_codes, without_codes
from .patterns import ENCODED
from .printed import printed_credentials
from .scan import Span, fold, run_end, run_start
from .shapes import PEM_BEGIN, private_key_end, shaped_tokens
from .values import CUT, LONGEST_VALUE, REDACTED, SAMPLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    Rule = Callable[[str], list[Span]]

    class RuleFilter(Protocol):
        """What this module needs of `prefilter.Prefilter`."""

        def is_clean(self, texts: tuple[str, ...]) -> bool: ...

        def rules(self, text: str) -> list[Rule]: ...


OPEN, _CLOSE = "<private>", "</private>"
_MOST_PASSES = 6
_MARGIN = LONGEST_VALUE + 2 * SAMPLE
_prefilter: "RuleFilter | None" = None


def use_prefilter(prefilter: "RuleFilter") -> None:
    """From now on, try only the rules that the prefilter names for a text."""
    global _prefilter
    _prefilter = prefilter


def is_known_clean(*texts: str) -> bool:
    """Whether the prefilter, if there is one, shows that there is nothing to take out."""
    if _prefilter is None or not _prefilter.is_clean(texts):
        return False
    removed = recurring.current.get()
    return not (removed and any(map(removed.find, texts)))


def has_private(text: str) -> bool:
    """Whether the text holds a `<private>` opening tag, in any letter case."""
    if "<" not in text:
        return False
    return OPEN in _tags(text) or (has_codes(text) and OPEN in _tags(without_codes(text)))


def has_unclosed_private(text: str) -> bool:
    """Whether a private span is never closed, and so hides the rest of the text."""
    folded = _tags(text)
    last = [folded[start:end] for start, end in private_spans(text)[-1:]]
    return any(span.count(OPEN) > span.count(_CLOSE) for span in last)


def _tags(text: str) -> str:
    """The text in lower case, without the opening tags that it only mentions, in backticks."""
    folded, mention = fold(text), f"`{OPEN}`"
    if mention not in folded:
        return folded
    rest = folded.replace(mention, " " * len(mention))
    closes_one = rest.count(_CLOSE) - rest.count(f"`{_CLOSE}`") > rest.count(OPEN)
    return folded if closes_one else rest


def clean(text: str) -> str:
    """The text without private spans, terminal codes and credentials, safe to store as UTF-8."""
    return _redact(_visible(text))


def clean_line(text: str) -> str:
    """The cleaned text on one line."""
    return " ".join(clean(text).split())


def excerpt(text: str, limit: int, *, both_ends: bool = False) -> str:
    """The cleaned text in at most `limit` characters: its start, or its start and its end."""
    if limit <= 0:
        return ""
    text = _visible(text)
    head, is_whole = _clean_head(text, limit + 1)
    if len(head) <= limit:
        return head
    if not (both_ends and limit > 2):
        return head[: limit - 1] + CUT
    if is_whole:
        return ends(head, limit)
    removed = recurring.current.get()
    known = len(removed.fingerprints) if removed else 0
    tail = _clean_tail(text, limit // 2)
    if removed and len(removed.fingerprints) > known:  # the start may hold what the end gave away
        head, _ = _clean_head(text, limit + 1)
    return ends(head + tail, limit)


def excerpt_line(text: str, limit: int) -> str:
    """The start of the cleaned text, on one line of at most `limit` characters."""
    return " ".join(excerpt(text, limit).split())


def without_printed(command: str, output: str) -> str:
    """A command's output without the credentials that the command shows it to hold.

    The result has yet to be cleaned.
    """
    if has_private(output):  # a tag must not be taken for a credential
        return output
    plain = without_codes(output) if len(output) < LONGEST_VALUE and has_codes(output) else output
    spans = printed_credentials(command, plain)
    _note_credentials(plain, spans)
    return _replace(plain, spans) if spans else output


def without_values(text: str, removed: recurring.RemovedValues) -> str:
    """The text without the values that a session has removed. Nothing else is cleaned."""
    return _replace(text, removed.find(text))


def ends(text: str, limit: int) -> str:
    """The start and the end of a text that is clean, in at most `limit` characters."""
    if len(text) <= limit:
        return text
    return text[: limit - 1 - limit // 2] + CUT + text[-(limit // 2) :]


# Windows. A credential that an edge cuts may go unrecognised, so a margin is dropped from the
# *redacted* window, and a window that redaction left too short is widened.


def _clean_head(text: str, size: int) -> tuple[str, bool]:
    """At least the first `size` cleaned characters, and whether they are all of them."""
    width = size + _MARGIN + 4 * SAMPLE
    while width + _MARGIN < len(text):
        window = _redact(text[:width])
        if len(window) >= size + _MARGIN:
            return window[:-_MARGIN], False
        width *= 3
    return _redact(text), True


def _clean_tail(text: str, size: int) -> str:
    """At least the last `size` cleaned characters."""
    width = size + _MARGIN + 4 * SAMPLE
    while width < len(text):
        start = _before_long_secret(text, len(text) - width)
        window = _redact(text[start:])
        if len(window) >= size + _MARGIN:
            return window[_MARGIN:]
        width = max(width * 3, len(text) - start + 2 * _MARGIN)
    return _redact(text)


def _before_long_secret(text: str, at: int) -> int:
    """Move out of a key block or an unbroken token, the secrets that can outrun the margin."""
    begin = text.rfind(PEM_BEGIN, 0, at + len(PEM_BEGIN))
    if begin >= 0 and private_key_end(text, begin) > at:
        return begin
    start = run_start(text, at, ENCODED)
    before = max(start - _MARGIN, 0)
    is_long = run_end(text, at, ENCODED, at + SAMPLE) - start > SAMPLE
    if is_long and _redact(text[before : start + _MARGIN // 2]).endswith(REDACTED):
        return before
    return at


def _visible(text: str) -> str:
    """The text without private spans and terminal codes.

    Private spans are removed before and after the codes, since a code can swallow a tag, or split
    one.
    """
    text = _without_private(text)
    return _without_private(without_codes(text)) if has_codes(text) else text


def private_spans(text: str) -> list[Span]:
    """Where the private spans are, with their tags. One that is not closed reaches to the end."""
    folded, spans, end = _tags(text), [], 0
    while (start := folded.find(OPEN, end)) >= 0:
        spans.append((start, end := _private_end(folded, start)))
    return spans


def _without_private(text: str) -> str:
    if "<" not in text or not (spans := private_spans(text)):
        return text
    kept = []
    at = 0
    for start, end in spans:
        kept.append(text[at:start])
        _note_private(text[start:end])
        at = end
    text = "".join(kept) + text[at:]
    # A tag that the removal put together counts as unclosed.
    assembled = _tags(text).find(OPEN)
    return text if assembled < 0 else text[:assembled]


def note_private(text: str) -> None:
    """Tell the session what a text's private spans hold, though the text itself is not kept."""
    _without_private(text)


def _note_private(span: str) -> None:
    """Tell the session of a span's content. A long one that is not closed is likely a mistake."""
    if removed := recurring.current.get():
        is_closed = fold(span[-len(_CLOSE) :]) == _CLOSE
        if is_closed or len(span) < SAMPLE:
            removed.add_private(span[len(OPEN) : -len(_CLOSE) if is_closed else None])


def _private_end(folded: str, at: int) -> int:
    depth = 0
    while (closing := folded.find(_CLOSE, at)) >= 0:
        depth += folded.count(OPEN, at, closing) - 1
        at = closing + len(_CLOSE)
        if depth == 0:
            return at
    return len(folded)


def _redact(text: str) -> str:
    """Replace credentials until none is found, since replacing one can uncover its neighbour."""
    text = _storable(text)
    for _ in range(_MOST_PASSES):
        spans = find_past_spelled_codes(text, _find_credentials)
        redacted = _replace(text, spans) if spans else text
        if redacted == text:
            return text
        text = redacted
    return REDACTED  # only a text built for it needs more passes, and they would be quadratic


def _storable(text: str) -> str:
    text = text.replace("\0", "\ufffd")
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.translate(dict.fromkeys(range(0xD800, 0xE000), 0xFFFD))
    return text


def _replace(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start > at or not pieces:
            pieces += [text[at:start], REDACTED]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def _find_credentials(text: str) -> list[Span]:
    if not text:
        return []
    from .rules import RULES  # a hook before a call or at a start has no text to clean

    rules = _prefilter.rules(text) if _prefilter else RULES
    spans = [span for rule in rules for span in rule(text)]
    if removed := recurring.current.get():
        _note_credentials(text, spans)
        spans += removed.find(text)
    return spans


def _note_credentials(text: str, spans: list[Span]) -> None:
    """Tell the session of the credentials that it would not know by their shape alone."""
    if removed := recurring.current.get():
        for start, end in spans:
            if not shaped_tokens(value := text[start:end]):
                removed.add_credential(value, text[max(start - 500, 0) : end + 500])
