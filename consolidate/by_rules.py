"""Extraction with no model: what the user marked, an error with its fix, and a plain summary."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from ..history.commands import may_change, only_looks
from ..store import feed, memories, notes
from ..store.database import Store
from ..store.drafts import Draft
from ..store.feed import Entry
from ..store.notes import Note
from ..text.escape import count, shorten
from ..text.words import content_terms
from .findings import Finding, Findings
from .long_prompts import GAP, in_full
from .marks import marked_in
from .material import Material

_ERROR_LINE = re.compile(
    r"error|exception|fatal|denied|refused|not found|no such|cannot|can't|failed|missing|invalid",
    re.IGNORECASE,
)
_TALLY = re.compile(
    r"^\W*(exit code|\d+ (failed|errors?)|make: \*\*\*|npm (err|error)\W+a complete)", re.IGNORECASE
)
_MOST_STEPS = 3  # a fix of more steps than that is the day's work, which git records
_LOOK_BACK = 300


def extract(store: Store, material: Material) -> Findings:
    marked = [Finding(draft, stated=True) for draft in _marked(store, material)]
    return Findings(memories=[*marked, *map(Finding, _fixes(store, material))])


def _marked(store: Store, material: Material) -> Iterator[Draft]:
    for prompt, typed in zip(material.prompts, in_full(material), strict=True):
        found = [(category, text) for category, text in marked_in(typed) if GAP not in text]
        saved = _saved_by_agent(store, prompt) if found else set()
        for category, text in found:
            words = content_terms(text).keys()
            if 2 * len(words & saved) < len(words):
                yield Draft(text=text, category=category, importance=4, source=prompt.id or None)


def _saved_by_agent(store: Store, prompt: Entry) -> set[str]:
    """The terms of the memories with which the agent itself answered a prompt."""
    following = feed.select(
        store,
        "WHERE id > ? AND session = ? AND (kind = ? OR (label = 'remember' AND key IS NOT NULL))"
        " ORDER BY id LIMIT 20",
        (prompt.id, prompt.session, feed.PROMPT),
    )
    saves = takewhile(lambda entry: entry.kind != feed.PROMPT, following)
    saved = memories.by_ids(store, [number for entry in saves for number in entry.memories[:1]])
    return {term for one in saved for term in content_terms(" ".join([one.text, *one.cues]))}


def _fixes(store: Store, material: Material) -> Iterator[Draft]:
    """A command that failed and later passed, with what was changed in between."""
    new = material.observations
    if not new:
        return
    before = feed.select(
        store,
        "WHERE waiting AND session = ? AND id < ? ORDER BY id DESC LIMIT ?",
        (material.session.id, new[0].id, _LOOK_BACK),
    )
    calls = [*reversed(before), *new]
    failing: dict[str, int] = {}
    for at, call in enumerate(calls):
        command = " ".join(call.text.split())
        if call.label != "shell" or only_looks(call.text):
            continue
        if call.failed:
            failing[command] = at
        elif (failed_at := failing.pop(command, None)) is not None and call.id >= new[0].id:
            yield from filter(None, [_fix(command, calls[failed_at], calls[failed_at + 1 : at])])


def _fix(command: str, failure: Entry, between: list[Entry]) -> Draft | None:
    worked = [call for call in between if not call.failed]
    edited = list(dict.fromkeys(call.text for call in worked if call.label == "edit"))
    ran = list(dict.fromkeys(c.text for c in worked if c.label == "shell" and may_change(c.text)))
    error = error_line(failure.output)
    if not error or not 1 <= len(edited) + len(ran) <= _MOST_STEPS:
        return None
    steps = [f"running `{shorten(line, 120)}`" for line in ran] + [
        f"editing {path}" for path in edited
    ]
    return Draft(
        text=f'`{shorten(command, 120)}` failed with "{error}".'
        f" It passed after {' and '.join(steps)}.",
        category="bug",
        # Making a test pass by editing code is routine; such a memory ages out unless it is used.
        importance=3 if ran else 2,
        source=failure.id,
    )


def error_line(output: str) -> str:
    lines = [
        line.strip() for line in output.splitlines() if line.strip() and not _TALLY.match(line)
    ]
    telling = [line for line in lines if _ERROR_LINE.search(line)] or lines
    return shorten(telling[-1], 200) if telling else ""


def summarise(material: Material, since_saved: list[Entry]) -> Note:
    """From the record alone: the request, the agent's last words, and what was touched."""
    record = since_saved if any(not entry.tool for entry in since_saved) else material.conversation
    typed = (e.text for e in record if e.kind == feed.PROMPT and not e.text.startswith("/"))
    requests = [text for text in typed if len(content_terms(text)) >= 2]
    replies = [entry.text for entry in record if entry.kind == feed.REPLY]
    edited = list(dict.fromkeys(e.text for e in since_saved if e.label == "edit" and not e.failed))
    commands = [entry for entry in since_saved if entry.label == "shell"]
    done = [
        *(shorten(reply, 600) for reply in replies[-1:]),
        *([f"Edited {', '.join(edited[:10])}."] if edited else []),
        *([f"Ran {count(len(commands), 'command')}."] if commands else []),
    ]
    stuck = commands[-1] if commands and commands[-1].failed else None
    return Note(
        type=notes.SUMMARY,
        title=shorten(next(iter(requests), material.session.title or "No request"), 300),
        body=" ".join(done),
        files="\n".join(edited[:30]),
        next_steps=f"`{shorten(stuck.text, 120)}` still fails." if stuck else "",
    )
