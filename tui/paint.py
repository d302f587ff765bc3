"""From the views' styled text to Textual's. All stored text passes through here."""

from __future__ import annotations

import os

from textual.content import Content
from textual.theme import Theme

from ..text.escape import visible
from ..views.styled import Document, Line, Role

THEME = Theme(
    name="memdeck",
    primary="#7aa2f7",
    secondary="#7dcfff",
    accent="#bb9af7",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
    foreground="#c8d0e8",
    background="#15161e",
    surface="#1c1e2a",
    panel="#272b3d",
    variables={
        "text-primary": "#8fb1f9",
        "text-secondary": "#7dcfff",
        "text-accent": "#bb9af7",
        "text-success": "#9ece6a",
        "text-warning": "#e0af68",
        "text-error": "#f7768e",
    },
)

STYLES: dict[Role, str] = {
    "": "",
    "dim": "$foreground 55%",
    "strong": "bold",
    "key": "bold $text-primary",
    "accent": "$text-accent",
    "good": "$text-success",
    "warn": "$text-warning",
    "bad": "$text-error",
    "info": "$text-secondary",
    "match": "bold underline $text-warning",
    "added": "bold $text-success",
    "removed": "strike $text-error",
}
_COLOURLESS = {"added": "{{+{}+}}", "removed": "[-{}-]"}


def safe(text: str, role: Role) -> str:
    text = visible(text)
    return (
        _COLOURLESS[role].format(text)
        if role in _COLOURLESS and os.environ.get("NO_COLOR")
        else text
    )


def content(line: Line) -> Content:
    """Never parsed as markup, and with no control character."""
    parts = []
    for at, (text, role) in enumerate(line):
        if role == "added" and at and line[at - 1][1] == "removed":
            parts.append((" ", ""))
        parts.append((safe(text, role), STYLES[role]))
    return Content.assemble(*parts)


def lay_out(document: Document, width: int) -> list[Content]:
    """Wrapped lines, with the labels in a margin of their own."""
    margin = max((len(label) + 2 for label, _ in document.paragraphs if label), default=0)
    lines = []
    for label, line in document.paragraphs:
        indent = margin if label else 0
        wrapped = content(line).wrap(max(8, width - indent)) or [Content("")]
        for at, piece in enumerate(wrapped):
            lines.append(content([(("" if at else label).ljust(indent), "dim")]) + piece)
    return lines
