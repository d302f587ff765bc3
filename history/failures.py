"""Pairing a failed command with what was done until the same command passed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from . import signatures
from .commands import is_piped, is_variant, may_change, only_looks
from .database import Database
from .lookups import FIXED
from .messages import CHANGES, FAILED, PASSED, Message
from .places import Place

_OPEN, _CLOSED = "open", "closed"
_REACH = 80  # messages after which a pass says nothing about a failure
_VARIANT_REACH = 8
_MOST_STEPS = 6
_CONTEXT = 12  # lines
_FAILING = re.compile(
    r"^(?:-+ )?(?:FAIL|FAILED|ERROR)\b|^npm (?:ERR!|error)|^Traceback \(|^make.*: \*\*\* "
    r"|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|: (?:command )?not found$"
)


@dataclass
class _Failure:
    """A row of `failures`."""

    session: int
    position: int
    time: float
    command: str
    status: int | None
    error: str
    signature: str
    context: str
    ran: str = ""
    edited: str = ""
    variant: str = ""
    outcome: str = _OPEN


def record(db: Database, session: int, place: Place, messages: Iterable[Message]) -> None:
    """Carry on from the failures that the session's earlier messages left open."""
    rows = db.rows("SELECT * FROM failures WHERE session = ? AND outcome = ?", (session, _OPEN))
    failures = [_Failure(*row) for row in rows]
    passes = []
    for message in messages:
        if message.kind in CHANGES and message.outcome != FAILED:
            for failure in _still_open(failures, message):
                failure.edited = _with(failure.edited, map(place.name_of, message.text.split("\n")))
        elif message.kind == "command" and message.outcome and not only_looks(message.text):
            command = signatures.command_key(message.text)
            if message.outcome == PASSED:
                if _hides_failure(message):
                    continue
                shown = signatures.command_line(message.text)
                passes.append((session, command, message.time, shown))
                for failure in _still_open(failures, message):
                    _note_pass(failure, command, shown, message)
            else:
                new = _failure(session, command, message)
                for failure in _still_open(failures, message):
                    if (failure.command, failure.signature) == (command, new.signature):
                        failure.outcome = _CLOSED  # what was tried so far did not help
                failures.append(new)
    db.executemany(
        f"REPLACE INTO failures VALUES ({', '.join('?' * 12)})",
        [tuple(vars(failure).values()) for failure in failures],
    )
    db.executemany(
        """INSERT INTO passes VALUES (?1, ?2, 1, ?3, ?4)
        ON CONFLICT DO UPDATE SET times = times + 1, time = max(time, ?3), shown = ?4""",
        passes,
    )


def _hides_failure(message: Message) -> bool:
    return is_piped(message.text) and any(
        signatures.is_labelled(line) or _FAILING.search(line)
        for line in signatures.output_lines(message.output)
    )


def _failure(session: int, command: str, message: Message) -> _Failure:
    lines = signatures.output_lines(message.output)
    error = signatures.error_line(lines)
    around = [*filter(signatures.is_labelled, lines)][:_CONTEXT] + lines[:2] + lines[-_CONTEXT:]
    return _Failure(
        session,
        message.position,
        message.time,
        command,
        message.exit_code,
        error,
        signatures.signature(error),
        "\n".join(map(signatures.signature, dict.fromkeys(around))),
    )


def _still_open(failures: list[_Failure], now: Message) -> list[_Failure]:
    for failure in failures:
        if failure.outcome == _OPEN and now.position - failure.position > _REACH:
            failure.outcome = _CLOSED
    return [failure for failure in failures if failure.outcome == _OPEN]


def _note_pass(failure: _Failure, command: str, shown: str, now: Message) -> None:
    if command == failure.command:
        failure.outcome = FIXED if failure.ran or failure.edited else _CLOSED
        failure.variant = ""
        return
    is_near = now.position - failure.position <= _VARIANT_REACH
    if is_near and not (failure.ran or failure.edited) and is_variant(failure.command, command):
        failure.variant = shown
    if may_change(now.text):
        failure.ran = _with(failure.ran, [shown])


def _with(steps: str, more: Iterable[str]) -> str:
    """The first steps and the last, which are the likeliest to matter."""
    every = list(dict.fromkeys([*steps.splitlines(), *more]))
    if len(every) > _MOST_STEPS:
        del every[_MOST_STEPS // 2 : -_MOST_STEPS // 2]
    return "\n".join(every)
