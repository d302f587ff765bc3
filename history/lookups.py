"""What a hook asks of the history: indexed rows, from a read-only connection.

Each function answers for the store's project only, and never from the session named `besides`
(the agent's own id) or its subagents. The usual answer is an empty list. The text is cleaned but
not escaped.
"""

from __future__ import annotations

import os

import apsw

from ..store.files import history_path
from ..store.struct import Struct
from . import signatures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..store.database import Store

FIXED = "fixed"
_RARE = 3  # sessions
_MOST_WORDS = 40
_LONGEST_PROMPT = 8000
_LEAST_ERROR_WORDS = 4
_REMARKS = ("when", "whenever", "after", "again", "why", "what", "how", "any")
_MOST_CUTS = 3
_FIX = "f.signature, f.error, f.ran, f.edited, f.variant"
_HAS_FIX = f"(f.outcome = '{FIXED}' OR f.variant != '')"


class Finding(Struct):
    key: str
    """The same whenever this is found, whichever function finds it."""
    agent: str
    session: str
    time: float
    subject: str
    """The session's title, or the identifier, file or error that the text is about."""
    text: str


def project_key(store: Store) -> str:
    return os.path.basename(store.folder)


def recent_sessions(store: Store, besides: str, limit: int) -> list[Finding]:
    """The latest sessions, newest first: each one's title, and the agent's last words."""
    rows = _select(
        store,
        besides,
        "f.ended, coalesce(nullif(f.title, ''), f.opening), f.closing",
        """(SELECT id AS session, ended, title, opening, closing FROM sessions
        WHERE id = top AND opening != '')""",
        "1 ORDER BY f.ended DESC LIMIT ?",
        (limit,),
    )
    return [_finding(f"session:{row[0]}:{row[1]}", row, row[3], row[4]) for row in rows]


def for_prompt(store: Store, text: str, besides: str) -> list[Finding]:
    """At most one: the fix for an error that the prompt quotes, or else a rare identifier."""
    if not os.path.exists(history_path()):
        return []
    text = text[:_LONGEST_PROMPT]
    with _History(store, besides) as history:
        return _quoted_error(history, text) or _rare_identifier(history, text)


def about_file(store: Store, path: str, besides: str) -> list[Finding]:
    """At most one: the last session that edited the file, and what it said of it or was about."""
    name = project_path(store, path)
    rows = _select(
        store,
        besides,
        "f.time, coalesce(nullif(f.note, ''), nullif(t.title, ''), t.opening)",
        "touches",
        "f.path = ? AND f.edits ORDER BY f.time DESC LIMIT 1",
        (name,),
    )
    return [_finding(f"file:{name}", row, name, row[3]) for row in rows if row[3]]


def about_command(store: Store, command: str, besides: str) -> list[Finding]:
    """At most one: the error that this command met here, if another command was the way out.

    Nothing is said of a failure that edits mended, or once a later session saw the command pass.
    """
    key = signatures.command_key(command)
    rows = _select(
        store,
        besides,
        f"f.time, {_FIX}",
        "failures",
        f"""f.command = ?3 AND {_HAS_FIX} AND (f.variant != '' OR f.edited = '')
        AND NOT EXISTS (
            SELECT 1 FROM passes CROSS JOIN sessions AS o ON o.id = passes.session
            CROSS JOIN places ON places.id = o.place
            WHERE command = ?3 AND time > f.time AND o.id != f.session AND project = ?1)
        ORDER BY f.time DESC LIMIT 1""",
        (key,),
    )
    return [_fix(row) for row in rows]


def fix_for(
    store: Store, command: str, output: str, besides: str, status: int | None = None
) -> list[Finding]:
    """At most one: what fixed this error before. The same command and exit status rank first.

    An error of a few words says too little, so it counts only for the same command.
    """
    if not os.path.exists(history_path()):
        return []
    error = signatures.signature(signatures.error_line(signatures.output_lines(output)))
    rows = _select(
        store,
        besides,
        f"f.time, {_FIX}",
        "failures",
        f"""f.signature = ?3 AND f.signature != '' AND {_HAS_FIX} AND (?6 OR f.command = ?4)
        ORDER BY f.command = ?4 DESC, f.status IS ?5 DESC, f.time DESC LIMIT 1""",
        (error, signatures.command_key(command), status, _is_specific(error)),
    )
    return [_fix(row) for row in rows]


def describe_fix(ran: str, edited: str, variant: str) -> str:
    """A row of `failures` as one line."""
    if variant:
        return f"ran it as `{variant}`"
    steps = [f"ran `{command}`" for command in ran.splitlines()]
    return "; ".join(steps + [f"edited {', '.join(edited.splitlines())}"] * bool(edited))


def project_path(store: Store, path: str) -> str:
    """A file as the history names it. A relative path starts at the top of the checkout."""
    whole = os.path.normpath(os.path.join(store.project.checkout, path))
    inside = signatures.relative_path(whole, store.project.checkout)
    return (
        inside
        or signatures.relative_path(os.path.realpath(whole), store.project.checkout)
        or whole.replace("\\", "/")
    )


def _is_specific(signature: str) -> bool:
    return signature.count(" ") + 1 >= _LEAST_ERROR_WORDS


def quoted_errors(lines: list[str]) -> list[str]:
    """The signatures that a text may quote, with the user's own words before or after them."""
    error = signatures.error_line(lines)
    endings = []
    for line in dict.fromkeys([error, *_beginnings(error), *lines[:2], *lines[-3:]]):
        words = signatures.signature(line).split()
        endings += [" ".join(words[at:]) for at in range(min(12, len(words)))]
    return list(filter(_is_specific, dict.fromkeys(endings)))


def _beginnings(line: str) -> list[str]:
    """Up to where a quotation or a sentence ends, or a remark begins."""
    chunks = line.split()
    cuts = [
        at
        for at in range(_LEAST_ERROR_WORDS, len(chunks))
        if chunks[at - 1][-1] in "'\"`’”.,?!" or chunks[at].lower() in _REMARKS
    ]
    return [" ".join(chunks[:at]) for at in cuts[-_MOST_CUTS:]]


def _quoted_error(history: _History, text: str) -> list[Finding]:
    endings = quoted_errors(signatures.output_lines(text))
    if not endings:
        return []
    rows = history.select(
        f"f.time, {_FIX}",
        "failures",
        f"""f.signature IN ({", ".join("?" * len(endings))}) AND {_HAS_FIX}
        ORDER BY length(f.signature) DESC, f.time DESC LIMIT 1""",
        endings,
    )
    return [_fix(row) for row in rows]


def _rare_identifier(history: _History, text: str) -> list[Finding]:
    words = signatures.identifiers(text)[:_MOST_WORDS]
    if not words:
        return []
    rows = history.select(
        "f.time, f.word, f.times, f.note",
        "mentions",
        f"f.word IN ({', '.join('?' * len(words))}) LIMIT 400",
        words,
    )
    sessions: dict[str, set[str]] = {}
    for row in rows:
        sessions.setdefault(row[3], set()).add(row[1])
    telling = [row for row in rows if len(sessions[row[3]]) <= _RARE and _is_telling(*row[3:5])]
    telling.sort(key=lambda row: (len(sessions[row[3]]), -row[4], -row[2]))
    return [_finding(f"word:{row[3]}", row, row[3], row[5]) for row in telling[:1]]


def _is_telling(word: str, times: int) -> bool:
    """`useCallback` and `TypeError` are anybody's, so a name of that shape has to be dwelt on."""
    from ..text.common import is_everyday, is_stop_word

    parts = word.split("_")
    if all(not part or is_everyday(part) or is_stop_word(part) for part in parts):
        return False
    if word.endswith(("Error", "Exception")):
        return times >= 3 and sum(map(str.isupper, word)) > 2
    return times >= 3 or len(parts) > 1 or sum(map(str.isupper, word[1:])) > 1


def _fix(row: Sequence[Any]) -> Finding:
    return _finding(f"fix:{row[3]}", row, row[4], describe_fix(*row[5:]))


def _finding(key: str, row: Sequence[Any], subject: str, text: str) -> Finding:
    return Finding(key=key, agent=row[0], session=row[1], time=row[2], subject=subject, text=text)


def _select(
    store: Store, besides: str, columns: str, table: str, clauses: str, values: Sequence[Any]
) -> list[Any]:
    with _History(store, besides) as history:
        return history.select(columns, table, clauses, values)


class _History:
    """Opened by the first query, since that costs more than any of them."""

    def __init__(self, store: Store, besides: str) -> None:
        self._store, self._besides = store, besides
        self._db: apsw.Connection | None = None

    def __enter__(self) -> _History:
        return self

    def __exit__(self, *_: object) -> None:
        if self._db is not None:
            self._db.close(True)

    def select(self, columns: str, table: str, clauses: str, values: Sequence[Any]) -> list[Any]:
        """The agent, the session and then these columns of `f`, whose session `t` is."""
        store = self._store
        sql = f"""SELECT p.cwd, t.agent, t.name, {columns} FROM {table} AS f
            CROSS JOIN sessions AS s ON s.id = f.session CROSS JOIN places AS p ON p.id = s.place
            CROSS JOIN sessions AS t ON t.id = s.top
            WHERE p.project = ?1 AND t.name != ?2 AND s.name != ?2 AND {clauses}"""
        try:
            if self._db is None:
                self._db = apsw.Connection(history_path(), flags=apsw.SQLITE_OPEN_READONLY)
            rows = self._db.execute(sql, (project_key(store), self._besides, *values)).fetchall()
        except (apsw.Error, UnicodeError):  # there is none, or it is damaged, which commands report
            return []
        excluded = {cwd for cwd in {row[0] for row in rows} if store.settings.exclusion(str(cwd))}
        return [row[1:] for row in rows if row[0] not in excluded]
