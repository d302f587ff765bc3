"""What an extraction found, from the model or from the rules, before it is stored."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..store.drafts import Draft
from ..store.notes import Note


@dataclass
class Finding:
    draft: Draft
    doubtful: bool = False
    """It repeats an order from a tool's output, so a person must accept it first."""
    stated: bool = False
    """The user said it, in the prompt that is its source."""


@dataclass
class Findings:
    memories: list[Finding] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    summary: Note | None = None
