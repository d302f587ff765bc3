"""The whole text of prompts that were recorded without their middle."""

from __future__ import annotations

import os

from ..store.sessions import Session
from ..text.frames import without_frames
from ..text.redact import excerpt
from ..text.secret_values import CUT
from .material import Material
from .triggers import is_cut

GAP = "\0"
"""Stands where text is missing. A sentence that holds it is parts of two."""

_LONGEST = 200_000
_RECORDED_END = 1_000
_COMPARED_END = 800


def in_full(material: Material) -> list[str]:
    """The cleaned text of each of the material's prompts, from the transcript if it was cut."""
    recorded = [prompt.text for prompt in material.prompts]
    wanted = {_ends(text) for text in recorded if is_cut(text)}
    if not wanted:
        return recorded
    found = _read(material.session, wanted)
    texts = []
    for text in reversed(recorded):  # prompts that share both ends pair off from the latest
        if not is_cut(text):
            texts.append(text)
        elif same := found.get(_ends(text)):
            texts.append(same.pop())
        else:
            texts.append(_with_gap(text, _RECORDED_END))
    return texts[::-1]


def _read(session: Session, wanted: set[tuple[str, str]]) -> dict[tuple[str, str], list[str]]:
    from ..history.readers import read_file

    found: dict[tuple[str, str], list[str]] = {}
    if not os.path.isfile(session.transcript):
        return found
    for batch in read_file(session.agent, session.transcript):
        for event in batch.events:
            if event.kind != "user" or len(event.text) < _RECORDED_END:
                continue
            text = excerpt(without_frames(event.text), _LONGEST, both_ends=True)
            text = _with_gap(text, _LONGEST // 2) if len(text) == _LONGEST else text
            if (ends := _ends(text.strip())) in wanted:
                found.setdefault(ends, []).append(text)
    return found


def _ends(text: str) -> tuple[str, str]:
    return text[:_COMPARED_END], text[-_COMPARED_END:]


def _with_gap(text: str, head: int) -> str:
    return GAP.join(text[:head].rsplit(CUT, 1)) + text[head:]
