"""Credentials in a table: beside the cell that names them, or in the column below it."""

from .scanning import Span
from .secret_values import CODE, SAMPLE, is_expression, is_secret

BARS = "|│┃"
_WIDEST = 10 * SAMPLE
_MARKUP = " \t\r`*\"'"
_RULE = BARS + " \r-=+:─━┼╇├┤┡┩"


def table_values(text: str, bar: int, name: str, strength: int) -> list[Span]:
    """The secrets that a name labels, given the bar or the line's end that closes its cell."""
    floor = max(bar - _WIDEST, 0)
    lead = text[floor:bar].rpartition("\n")[2].rpartition("\\n")[2]
    below = _line_end(text, bar)[1]
    end, after = _line_end(text, below)
    rule = text[below:end]
    if not rule.strip(_RULE) and any(dash * 2 in rule for dash in "-─━="):
        cells = _column(text, after, len(_cells(lead)) - 1)
        if spans := _secrets(text, cells, name, strength):
            return spans
    # A pipeline has bars too, but does not start with one. A file's lines may be numbered.
    is_row = lead.lstrip(" \t>→0123456789").startswith(tuple(BARS))
    cells_after = _cells(text[bar : _line_end(text, bar)[0]])
    if not is_row or len(cells_after) < 2:
        return []
    return _secrets(text, [(bar + 1, bar + 1 + len(cells_after[1]))], name, strength)


def _column(text: str, at: int, index: int) -> list[Span]:
    """The cells down to the next rule, so that no row is read for two headings above each other."""
    found = []
    while at < len(text):
        end, after = _line_end(text, at)
        cells = _cells(text[at:end])
        if len(cells) <= max(index, 1) or not text[at:end].strip(_RULE):
            break
        start = at + sum(map(len, cells[:index])) + index
        found.append((start, start + len(cells[index])))
        at = after
    return found


def _cells(line: str) -> list[str]:
    return line.replace("│", "|").replace("┃", "|").split("|")


def _line_end(text: str, at: int) -> tuple[int, int]:
    """Where the line ends and where the next starts, be the break real or spelled out."""
    line = text[at : at + _WIDEST].partition("\n")[0]
    line, spelled, _ = line.partition("\\n")
    return at + len(line), at + len(line) + (len(spelled) or 1)


def _secrets(text: str, cells: list[Span], name: str, strength: int) -> list[Span]:
    spans = []
    for start, end in cells:
        value = text[start:end].strip(_MARKUP)
        is_word = value.isascii() and is_secret(value, name, strength, CODE)
        if is_word and not is_expression(value, CODE):
            start = text.index(value, start)
            spans.append((start, start + len(value)))
    return spans
