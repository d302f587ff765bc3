"""Which model a session used last, by the agent's own record of it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress

import apsw

from ..history.readers.values import string
from ..history.sources import discover, reader_of
from ..store.sessions import Session

_TAIL = 8 << 20
_NAME = re.compile(r"\w[\w.:/@+\[\]-]{0,200}")  # it goes on a command line
_FIELDS = {
    "claude": ("message.model",),
    "codex": ("payload.model",),
    "gemini": ("model",),
    "pi": ("message.provider", "message.model"),
    "opencode": ("model.providerID", "model.modelID"),
}


def model_of(session: Session) -> tuple[str, str]:
    """Codex's provider, and the model as the agent's --model takes it. Blank where unknown."""
    records = _messages(session) if session.agent == "opencode" else _lines(session.transcript)
    with suppress(OSError, apsw.Error):
        for record in records:
            if model := _named(record, _FIELDS[session.agent]):
                if session.agent != "codex":
                    return "", model
                with open(session.transcript, "rb") as file:
                    return _named(file.readline(_TAIL), ("payload.model_provider",)), model
    return "", ""


def _named(record: bytes | str, fields: tuple[str, ...]) -> str:
    try:
        decoded = json.loads(record)
    except (ValueError, RecursionError):
        return ""
    parts = [string(decoded, field) for field in fields]
    return "/".join(parts) if all(map(_NAME.fullmatch, parts)) else ""


def _lines(path: str) -> Iterator[bytes | str]:
    """The newest first."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL))
            lines = file.read().split(b"\n")
        yield from (line for line in reversed(lines) if b'"model"' in line)


def _messages(session: Session) -> Iterator[bytes | str]:
    newest = """SELECT data FROM message WHERE session_id = ? AND data ->> 'role' = 'user'
        ORDER BY time_created DESC LIMIT 1"""
    for source in discover(["opencode"]):
        if reader_of("opencode", source.path) == "opencode.DATABASE":
            with closing(apsw.Connection(source.path, flags=apsw.SQLITE_OPEN_READONLY)) as db:
                db.set_busy_timeout(1_000)
                rows = list(db.execute(newest, (session.name,)))
            yield from (data for (data,) in rows)
