"""Pairing a command's specific error with what was done until the same command passed.

A fix is all that its session did in between. Where some of that cannot be offered, or was done by
another agent, the rest would be a false account, and the error is kept without a fix.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from memdeck.history.db.messages import CHANGES, FAILED, PASSED, Message
from memdeck.history.search.lookups import FIXED
from memdeck.text.shell import errors, steps
from memdeck.text.shell.classify import is_piped, only_looks

# The outcomes of a failure, besides FIXED.
OPEN = "open"
CLOSED = "closed"  # no fix will be found
NO_ERROR = "no error"  # the command printed the same line when it passed
_REACH = 80  # messages after which a pass says nothing about a failure
_VARIANT_REACH = 8
_MOST_STEPS = 3  # more steps or files than these are the day's work
_MOST_FILES = 6
_CONTEXT = 12  # errors
_FAILING = re.compile(
    r"^(?:-+ )?(?:FAIL|FAILED|ERROR)\b|^npm (?:ERR!|error)|^Traceback \(|^make.*: \*\*\* "
    r"|\b[1-9]\d* (?:fail|failed|failing|failures?|errors?)\b|: (?:command )?not found$"
)
# Such an error goes away by itself, so whatever was done meanwhile gets no credit.
_TRANSIENT = re.compile(
    r"time(?:d )?out|etimedout|econnreset|eai_again|connection reset|temporar|rate limit"
    r"|too many requests|bad gateway|service unavailable|internal (?:server )?error|try again",
    re.IGNORECASE,
)
# A subagent's work, and that of a server's own editing tools, is not in the session's messages.
_WORKS_UNSEEN = re.compile(
    r"^task$|agent|^sendmessage$|^workflow$|edit|write_file|replace|insert", re.IGNORECASE
)


@dataclass
class PairedFailure:
    """A failed command, and what was done about it. The fields are columns of `failures`."""

    position: int
    time: float
    command: str
    status: int | None
    error: str
    signature: str
    context: str
    """The signatures of all its errors, one a line."""
    steps: str = ""
    """The reusable commands that were run since, one a line."""
    edited: str = ""
    """The files that were edited since, one a line."""
    variant: str = ""
    """Another form of the command, which passed."""
    outcome: str = OPEN


def pair(
    messages: Iterable[Message],
    *,
    still_open: Iterable[PairedFailure] = (),
    folder: str = "",
    name_of: Callable[[str], str] = str,
) -> list[PairedFailure]:
    """Each failure among a session's messages, with its fix if it has one.

    `still_open` are the open failures of the session's earlier messages; they come first in the
    result, brought up to date. `folder` is where the commands ran, and `name_of` gives the name
    under which an edited file is kept.
    """
    failures = [replace(failure) for failure in still_open]
    waiting = list(failures)
    for message in messages:
        if message.copied or (not waiting and message.outcome != FAILED):
            continue
        is_run = _is_run(message) and not message.taken_back
        new = _failure(message) if is_run and message.outcome == FAILED else None
        passed = has_passed(message)
        for failure in waiting:
            is_unknown = message.taken_back and message.is_call  # it may have had its effect
            if is_unknown or message.position - failure.position > _REACH:
                failure.outcome = CLOSED
            elif is_run:
                _note_command(failure, message, folder, passed, new)
            else:
                _note_other(failure, message, name_of)
        if new:
            failures.append(new)
            waiting.append(new)
        waiting = [failure for failure in waiting if failure.outcome == OPEN]
    return failures


def has_passed(message: Message) -> bool:
    """Whether a message is a command that did more than look, and really passed."""
    counts = not (message.taken_back or message.copied)
    return counts and message.outcome == PASSED and _is_run(message) and not _hides_failure(message)


def _is_run(message: Message) -> bool:
    return message.kind == "command" and not only_looks(message.text)


def _hides_failure(message: Message) -> bool:
    """Whether a piped command exited with 0 though its output reports a failure."""
    return is_piped(message.text) and any(
        errors.is_labelled(line) or _FAILING.search(line)
        for line in errors.output_lines(message.output)
    )


def _failure(message: Message) -> PairedFailure | None:
    error = errors.specific_error(message.text, message.output)
    if not error:
        return None
    others = errors.specific_errors(errors.output_lines(message.output))[:_CONTEXT]
    return PairedFailure(
        message.position,
        message.time,
        errors.command_key(message.text),
        message.exit_code,
        error,
        errors.signature(error),
        "\n".join(map(errors.signature, others)),
    )


def _note_other(failure: PairedFailure, now: Message, name_of: Callable[[str], str]) -> None:
    """Update an open failure for a message that is no command: an edit, or unseen work."""
    if now.kind in CHANGES and not now.had_no_effect:
        failure.edited = _with_lines(failure.edited, map(name_of, now.text.split("\n")))
        if failure.edited.count("\n") >= _MOST_FILES:
            failure.outcome = CLOSED
    elif now.kind == "other" and _WORKS_UNSEEN.search(now.tool):
        failure.outcome = CLOSED


def _note_command(
    failure: PairedFailure, now: Message, folder: str, passed: bool, new: PairedFailure | None
) -> None:
    """Update an open failure for a later command. `new` is that command's own failure."""
    failed = steps.plain(failure.command, folder)
    command = steps.plain(now.text, folder)
    if steps.plain(errors.command_key(now.text), folder) == failed:
        if passed:
            _note_pass(failure, now)
        elif new and new.signature == failure.signature:
            failure.outcome = CLOSED  # what was tried so far did not help
        return
    is_next = not (failure.steps or failure.edited or failure.variant)
    is_near = now.position - failure.position <= _VARIANT_REACH
    if passed and is_next and is_near and _can_be_cured(failure):
        failure.variant = "" if _prints_error(now, failure) else steps.variant(failed, command)
    if passed and steps.is_reusable(command):
        failure.steps = _with_lines(failure.steps, [command])
        if failure.steps.count("\n") >= _MOST_STEPS:
            failure.outcome = CLOSED
    elif not (steps.only_checks(command) or (not passed and steps.variant(failed, command))):
        failure.outcome = CLOSED


def _note_pass(failure: PairedFailure, now: Message) -> None:
    """Settle a failure whose command has now passed."""
    failure.variant = ""
    if _prints_error(now, failure):
        failure.outcome = NO_ERROR
    elif (failure.steps or failure.edited) and _can_be_cured(failure):
        failure.outcome = FIXED
    else:
        failure.outcome = CLOSED


def _can_be_cured(failure: PairedFailure) -> bool:
    return not _TRANSIENT.search(failure.error)


def _prints_error(message: Message, failure: PairedFailure) -> bool:
    return failure.signature in map(errors.signature, errors.output_lines(message.output))


def _with_lines(lines: str, more: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys([*lines.splitlines(), *more]))
