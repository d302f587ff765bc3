"""Turning what was said in the user's role into entries of the feed, each under its speaker."""

from __future__ import annotations

from zlib import crc32

from memdeck.agents import event as events
from memdeck.store.activity import feed
from memdeck.store.activity.feed import Entry
from memdeck.text.redact.redaction import excerpt
from memdeck.text.requests import title_of
from memdeck.text.speech import speaker

from .observe import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memdeck.agents.event import Event, ToolCall
    from memdeck.store.activity.recorder import Report

_LONGEST_QUESTION = 1_000
_LONGEST_NOTICE = 1_000
_FINGERPRINTED = 200  # characters; a list of scheduled prompts may give only the start of each


def cleaned(said: str) -> str:
    """The part of what was said that is stored and searched."""
    if not said:
        return ""
    from memdeck.recall.prompt import searchable

    return searchable(said)


def describe_prompt(
    event: Event, report: Report, parts: list[tuple[str, str]], request: str, prompt_key: str | None
) -> None:
    """Add the parts of a prompt to the report, as `speaker.attribute` gives them.

    `request` is the text of which `event.prompt` is the cleaned form. It is not cleaned again.
    """
    entries = []
    for who, whole in parts:
        is_request = who == speaker.USER and not event.subagent
        if who == speaker.NOTICE:
            text = excerpt(whole, _LONGEST_NOTICE)
        else:
            text = event.prompt if whole == request else cleaned(whole)
        if text:
            entries.append(_entry(text, is_users=is_request and not event.scripted))
        if is_request:
            report.title = title_of([text])
        report.fingerprint = fingerprint(whole)
    report.entries = _keyed(entries, prompt_key)


def of_call(event: Event, call: ToolCall, session: str, observed: Entry | None) -> list[Entry]:
    """The entries for the user's reason for refusing a call, or for their answers to it.

    They replace the call's observation and take its key. So a command that only printed what a
    refusal says is dropped as a repeat when its batch reports it again. If its first report was not
    kept, it is not believed.
    """
    said = [(excerpt(question, _LONGEST_QUESTION), answer) for question, answer in call.answers]
    if call.reason and (observed or call.kind in (events.READ, events.EDIT, events.OWN)):
        said = [(observed.text if observed else "", call.reason)]
    entries = []
    for about, words in said:
        if text := cleaned(words):
            entry = _entry(text, is_users=not event.scripted)
            entry.tool, entry.output = excerpt(call.name, 200), about
            entries.append(entry)
    return _keyed(entries, key(session, call))


def fingerprint(prompt: str) -> str:
    """A checksum by which a prompt is matched with one that the agent scheduled."""
    return f"{crc32(prompt.strip()[:_FINGERPRINTED].encode(errors='replace')):08x}"


def _entry(text: str, *, is_users: bool) -> Entry:
    if is_users:
        return Entry(kind=feed.PROMPT, label="you", text=text)
    return Entry(kind=feed.AUTOMATED, label=feed.AUTO, text=text)


def _keyed(entries: list[Entry], first_key: str | None) -> list[Entry]:
    for at, entry in enumerate(entries):
        entry.key = f"{first_key} part {at}" if first_key and at else first_key
    return entries
