"""The files and identifiers that messages touch on, as rows that a hook can look up."""

import re
from collections.abc import Iterable

from ..text.secret_values import CUT
from .database import Database
from .messages import CHANGES, FAILED, SPEECH, Message
from .places import Place
from .signatures import identifiers

_READ = 10_000  # characters of a message; beyond that it is a paste
_MOST_NAMES = 30
_NOTE = 180
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,5}\b(?![.(]\w|\()")
_PATH_BACKWARDS = re.compile(r"[\w./\\~@+-]{2,200}")
_SENTENCE_ENDS = (". ", "? ", "! ", "。", "\n")


def record(db: Database, session: int, place: Place, messages: Iterable[Message]) -> None:
    touches = []
    mentions = []
    for message in messages:
        if message.kind in SPEECH:
            text = message.text[:_READ]
            for word in identifiers(text)[:_MOST_NAMES]:
                mentions.append((session, word, message.time, _sentence(text, word)))
            for path in _paths(text)[:_MOST_NAMES]:
                note = _sentence(text, path)
                touches.append((session, place.name_of(path), 0, 0, 1, message.time, note))
        elif message.kind in (*CHANGES, "read") and message.outcome != FAILED:
            counts = (0, 1, 0) if message.kind == "read" else (1, 0, 0)
            for path in message.text.split("\n"):
                touches.append((session, place.name_of(path), *counts, message.time, ""))
    db.executemany(
        """INSERT INTO mentions VALUES (?1, ?2, 1, ?3, ?4)
        ON CONFLICT DO UPDATE SET times = times + 1, time = ?3, note = ?4""",
        mentions,
    )
    db.executemany(
        """INSERT INTO touches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT DO UPDATE SET edits = edits + ?3, reads = reads + ?4, mentions = mentions + ?5,
            time = ?6, note = iif(?7 = '', note, ?7)""",
        touches,
    )


def _paths(text: str) -> list[str]:
    """Words that end like a file's name. Each is read backwards from its extension."""
    found = []
    for extension in _EXTENSION.finditer(text):
        before = text[max(extension.start() - 200, 0) : extension.start()]
        if (name := _PATH_BACKWARDS.match(before[::-1])) and not name[0].endswith("//"):
            found.append(name[0][::-1] + extension[0])
    return list(dict.fromkeys(found))


def _sentence(text: str, word: str) -> str:
    """The sentence that holds a word, and as much after it as fits."""
    at = text.find(word)
    floor = max(at - _NOTE // 2, 0)
    starts = [
        found + len(end) for end in _SENTENCE_ENDS if (found := text.rfind(end, floor, at)) >= 0
    ]
    start = max(starts, default=floor)
    note = " ".join(text[start : start + _NOTE].split())
    return CUT * (floor > 0 and not starts) + note + CUT * (start + _NOTE < len(text))
