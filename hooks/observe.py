"""Turning a tool call into an observation."""

from __future__ import annotations

import os

from ..agents import event
from ..agents.event import ToolCall
from ..agents.payload import flatten
from ..recall.wording import without_frames
from ..store import feed
from ..store.feed import Entry
from ..store.modes import MODES
from ..store.project import contains
from ..text.redact import excerpt, has_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.database import Store

_LONGEST_COMMAND = 500
_LONGEST_INPUT = 2_000
_LONGEST_OUTPUT = 1_000


def observe(store: Store, call: ToolCall, session: str) -> Entry | None:
    """The observation for a call, or None if the settings leave it out."""
    if call.kind == event.OWN or call.kind in MODES[store.settings["mode"]].unobserved:
        return None
    subject = call.subject
    if call.kind in (event.READ, event.EDIT) and os.path.isabs(subject) and subject.isprintable():
        if store.settings.exclusion(subject):
            return None
        if contains(store.project.checkout, subject):
            subject = os.path.relpath(subject, store.project.checkout)
    # A private command's output is as private as the command.
    private = has_private(flatten(call.input))
    output = "" if private and call.kind != event.EDIT else without_frames(call.output)
    echo = call.kind == event.SHELL and subject.lstrip().startswith("memdeck ")
    longest = _LONGEST_COMMAND if call.kind == event.SHELL else _LONGEST_INPUT
    return Entry(
        kind=feed.OBSERVATION,
        label=call.kind,
        tool=excerpt(call.name, 200),
        text=excerpt(subject, longest),
        output=excerpt(output, _LONGEST_OUTPUT, both_ends=True),
        failed=call.failed,
        waiting=not (private or echo or has_private(call.output)),
        key=key(session, call),
    )


def key(session: str, call: ToolCall) -> str | None:
    return f"{session} {identifier(call.id)}" if call.id else None


def identifier(text: str) -> str:
    """An agent's id or path, made storable. Redaction would run distinct ids together."""
    return text[:1000].encode(errors="replace").decode()
