"""Turning an event into a message: redacting it, and keeping the useful parts of long output."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice

from memdeck.history.db.messages import FAILED, PASSED, REFUSED, Message
from memdeck.history.sources.transcript import COMMAND, READ, USER, Call, Event
from memdeck.text.redact.printed import may_hold_credentials, reading
from memdeck.text.redact.redaction import (
    clean,
    ends,
    excerpt,
    has_private,
    is_known_clean,
    without_printed,
)
from memdeck.text.redact.values import CUT
from memdeck.text.shell.classify import prints_lines
from memdeck.text.shell.own_command import runs_memdeck

LONGEST_TEXT = 2_000_000
LONGEST_TITLE = 200
_LONGEST_INPUT = 100_000
_KEPT_OUTPUT = 2000
_KEPT_ROUTINE = 1000  # of a longer one, from a command that passed and reported no error
_KEPT_READ = 300  # the file itself is in the project
_MOST_ERROR_LINES = 30
_SEARCHED_OUTPUT = 5_000_000
# One pattern for each literal start: a single alternation scans several times slower.
_ERRORS = [
    re.compile(pattern)
    for pattern in (
        r"rror(?::|\[| \w*\d:)",
        "xception:",
        "ERR(?:OR|!)",
        "FA(?:IL|TAL)",
        "fatal:",
        "panic(?::|ked)",
    )
]


_Ends = Callable[[str, int], str]


def cleaned(event: Event) -> Message | None:
    """The message to store for an event. None if nothing is left, or memdeck itself was run."""
    text, call = event.text, event.call
    if call is None:
        text = (text if is_known_clean(text) else _clean_ends(text, LONGEST_TEXT)).strip()
        tool = _tool_name(event.tool)
        said = event.position, event.time, event.kind, text, tool
        return Message(*said, taken_back=event.taken_back) if text else None
    if call.kind == COMMAND and runs_memdeck(text):
        return None
    output = without_printed(_command_of(text, call.kind), call.output)
    is_clean = is_known_clean(text, call.new_text, output)
    cut = ends if is_clean else _clean_ends
    # A tool often repeats its input, without the tags.
    is_private = not is_clean and (has_private(text) or has_private(call.new_text))
    return Message(
        event.position,
        event.time,
        call.kind,
        cut(text, _LONGEST_INPUT),
        _tool_name(call.name),
        cut(call.new_text, _LONGEST_INPUT),
        "" if is_private else _output(text, call, output, cut),
        _outcome(call),
        call.exit_code,
        event.taken_back,
    )


def cleaned_again(message: Message) -> Message:
    """A message that was stored by other rules, such as an earlier release's, under today's."""
    output = without_printed(_command_of(message.text, message.kind), message.output)
    return message._replace(
        text=clean(message.text),
        tool=clean(message.tool),
        new_text=clean(message.new_text),
        output=clean(output),
    )


def note_secrets(event: Event) -> None:
    """Have the session note what would be removed from an event, if that is likely to be anything.

    It is for a reader that keeps no output, and so need not pay for cleaning all of it.
    """
    call = event.call
    if call is None:
        if event.kind == USER or has_private(event.text):
            cleaned(event)
    elif any(map(has_private, (event.text, call.new_text, call.output))):
        cleaned(event)
    elif command := _command_of(event.text, call.kind):
        excerpt(command, _KEPT_OUTPUT)
        without_printed(command, call.output)


def _command_of(given: str, kind: str) -> str:
    """The command by which a call's output is judged, if any."""
    if kind == READ and may_hold_credentials(given):
        return reading(given)
    return given if kind == COMMAND else ""


def line(text: str, limit: int) -> str:
    """A text as one redacted line of limited length."""
    return " ".join(_clean_ends(text, limit).split())


@lru_cache(maxsize=512)
def _tool_name(name: str) -> str:
    return line(name, 100)


def _clean_ends(text: str, limit: int) -> str:
    return excerpt(text, limit, both_ends=True) if text else ""


def _outcome(call: Call) -> str:
    if call.failed:
        return FAILED
    if call.kind == COMMAND:
        return PASSED if call.exit_code == 0 else ""
    if call.refused:
        return REFUSED
    return PASSED if call.answered else ""


def _output(given: str, call: Call, output: str, cut: _Ends) -> str:
    """What is kept of a call's output: the head, the tail, and the error lines between them."""
    if call.kind == READ or (not call.failed and prints_lines(given)):
        return cut(output, _KEPT_READ)
    if len(output) <= _KEPT_OUTPUT:
        return cut(output, _KEPT_OUTPUT)
    if not any(pattern.search(output) for pattern in _ERRORS):
        return cut(output, _KEPT_ROUTINE if call.exit_code == 0 else _KEPT_OUTPUT)
    whole = cut(output, _SEARCHED_OUTPUT)
    if len(whole) <= 2 * _KEPT_OUTPUT:
        return whole
    end = _KEPT_OUTPUT // 2
    errors = "".join(_error_lines(whole, end, len(whole) - end))
    return f"{whole[:end]}{CUT}\n{errors}{CUT}{whole[-end:]}"


def _error_lines(text: str, start: int, end: int) -> list[str]:
    places = (
        found.start()
        for pattern in _ERRORS
        for found in islice(pattern.finditer(text, max(start - 300, 0), end + 20), 200)
    )
    lines = []
    for place in sorted(places):
        first = max(text.rfind("\n", max(place - 150, 0), place) + 1, place - 150)
        lines.append(text[first : first + 400].partition("\n")[0] + "\n")
    return list(dict.fromkeys(lines))[:_MOST_ERROR_LINES]
