"""Recording which files a session edited, read or mentioned, for `history blame`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memdeck.history.db.connection import Database
from memdeck.history.db.messages import CHANGES, SPEECH, Message
from memdeck.history.db.places import SessionFolder
from memdeck.text.redact.values import CUT

_READ = 10_000  # characters of a message; beyond that it is a paste
_MOST_NAMES = 30
_NOTE = 180
_BUILD_FILES = "Docker Container Make Jenkins Gem Rake Proc Vagrant Just just Caddy Pip Pod".split()
# Each starts with a literal, which is far quicker to seek than a choice.
_PATH_ENDS = (
    re.compile(
        r"\.(?=[a-z])(?:(?<![^\s`'\"/(]\.)[a-z]{3}[\w-]*(?:\.[a-z]+)*+(?![\w/(])"  # .env.example
        r"|(?<=[\w./\\~@+-]{2}\.)[a-z][a-z0-9]{0,5}\b(?![.(]\w|\())"  # .py
    ),
    re.compile(rf"file(?:{'|'.join(f'(?<={name}file)' for name in _BUILD_FILES)})\b(?![./]\w)"),
)
_PATH_BACKWARDS = re.compile(r"[\w./\\~@+-]{0,200}")
_TO_SENTENCE = re.compile(r".*(?:[.?!] |[。\n])", re.S)
_TOUCHING = (*CHANGES, "read")


class _FileUse:
    """What some messages did to one file, and the last text that mentioned it."""

    edits = reads = mentions = 0
    time = 0.0
    word = text = ""

    @property
    def note(self) -> str:
        return _sentence(self.text, self.word) if self.text else ""

    def mention(self, word: str, text: str, time: float) -> None:
        self.mentions += 1
        self.word, self.text, self.time = word, text, time


def record(db: Database, session: int, place: SessionFolder, messages: Iterable[Message]) -> None:
    """Add the files that new messages touch to the table `touches`."""
    files: defaultdict[str, _FileUse] = defaultdict(_FileUse)
    for message in messages:
        if message.kind in SPEECH and not message.taken_back:  # an edit may outlast a rewind
            text = message.text[:_READ]
            for path in _paths(text)[:_MOST_NAMES]:
                files[place.name_of(path)].mention(path, text, message.time)
        elif message.kind in _TOUCHING and not message.had_no_effect:
            for path in message.text.split("\n"):
                use = files[place.name_of(path)]
                if message.kind == "read":
                    use.reads += 1
                else:
                    use.edits += 1
                use.time = message.time
    db.executemany(
        """INSERT INTO touches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT DO UPDATE SET edits = edits + ?3, reads = reads + ?4, mentions = mentions + ?5,
            time = ?6, note = iif(?7 = '', note, ?7)""",
        [
            (session, name, use.edits, use.reads, use.mentions, use.time, use.note)
            for name, use in files.items()
        ],
    )


def _paths(text: str) -> list[str]:
    """The words of a text that end like a file's name. Each is read backwards from that end."""
    found = []
    for pattern in _PATH_ENDS:
        for end in pattern.finditer(text):
            before = text[max(end.start() - 200, 0) : end.start()]
            if (name := _PATH_BACKWARDS.match(before[::-1])) and not name[0].endswith("//"):
                found.append(name[0][::-1] + end[0])
    return list(dict.fromkeys(found))


def _sentence(text: str, word: str) -> str:
    """The sentence that holds a word, and as much after it as fits."""
    at = text.find(word)
    floor = max(at - _NOTE // 2, 0)
    before = _TO_SENTENCE.match(text, floor, at)
    start = before.end() if before else floor
    note = text[start : start + _NOTE].strip()
    if "\n" in note:
        note = " ".join(note.split())
    if floor > 0 and not before:
        note = CUT + note
    if start + _NOTE < len(text):
        note += CUT
    return note
