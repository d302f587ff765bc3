"""How styled text is set out, whatever draws it."""

from __future__ import annotations

from .styled import Document, Line


def spaced(line: Line) -> Line:
    """With a space between what went and what came in its place."""
    spans: Line = []
    for text, role in line:
        if role == "added" and spans and spans[-1][1] == "removed":
            spans.append((" ", ""))
        spans.append((text, role))
    return spans


def margin_of(document: Document) -> int:
    """The columns that its labels take."""
    return max((len(label) + 2 for label, _ in document.paragraphs if label), default=0)
