"""Turning an event into a report, and choosing what to inject. Nothing here writes to the store."""

from __future__ import annotations

import os
from functools import reduce
from zlib import crc32

from memdeck.agents import event as events
from memdeck.agents.event import Event
from memdeck.store import clock, hook_call
from memdeck.store.activity import feed, known_rules, sessions
from memdeck.store.activity.feed import Entry
from memdeck.store.activity.injections import Injection
from memdeck.store.activity.recorder import Report
from memdeck.store.paths import history_path
from memdeck.store.project import pins, removed_values
from memdeck.store.project.identity import PIN, branch
from memdeck.text.markers import without_injections
from memdeck.text.redact.redaction import excerpt
from memdeck.text.speech import speaker

from . import announce, speech
from .observe import identifier, observe
from .planning import before_start, signals_of, signals_of_prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memdeck.store.db.connection import Store

RECALLING = (events.PROMPT, events.SESSION_START, events.SUBAGENT_START)
ENTERED = "entered"
"""The source of a start that is made up for a repository entered from a parent folder."""
_LONGEST_LOAD = 1.5  # seconds; further memory files wait for the next prompt
_LONGEST_REPLY = 2_000
_LONGEST_SUMMARY = 6_000


def describe(store: Store, agent: str, event: Event) -> Report:
    """Make the report of an event. This needs no database, so it works with a damaged one.

    What was removed earlier in the session is removed from this event too.
    """
    with removed_values.load(event.session) as removed:
        report = _describe(store, agent, event)
    if not report.unrecorded:
        try:
            removed_values.save(event.session, removed)
        except OSError:
            pass  # recording the report meets the same failure, and tells of it
    return report


def _describe(store: Store, agent: str, event: Event) -> Report:
    starting = event.kind == events.SESSION_START
    directory = store.directory or event.directory
    report = Report(
        time=clock.now(),
        agent=agent,
        session=identifier(event.session),
        checkout=identifier(store.project.checkout),
        folder="" if directory == store.project.checkout else identifier(directory),
        branch=identifier(branch(store.project.checkout)),
        transcript=identifier(event.transcript),
        waits=_waits(event),
        begins_turn=event.kind == events.PROMPT,
        clears_view=event.clears_view or (starting and event.source != events.RESUMED),
        scripted=event.scripted,
        schedules=[speech.fingerprint(prompt) for prompt in event.scheduled],
        ends=event.kind == events.SESSION_END,
        unrecorded=store.settings["capture"] == "off",
        claims=[identifier(call.id) for call in event.calls if call.kind == events.OWN],
    )
    if starting and event.compaction:
        from .missed_events import bookmark

        report.bookmark = bookmark(event)
    parts, handed_over = speaker.attribute(event.prompt), signals_of_prompt(event)
    request = _request(event.prompt, parts)
    event.prompt = speech.cleaned(request)
    if not report.unrecorded and event.kind != events.BEFORE_TOOL:
        report.entries = _of_calls(store, event, report.session)
        if parts:
            speech.describe_prompt(event, report, parts, request, _prompt_key(event, parts[0][1]))
        if event.kind not in (events.TOOLS, events.PROMPT):
            _describe_milestone(event, report)
        report.signals = [*handed_over, *signals_of(store, event)]
        for signal in report.signals:
            signal.checkout = store.checkout_key
    return report


def _waits(event: Event) -> bool | None:
    """Whether a session waits for the user after this event, or None if that stays as it was."""
    if event.kind == events.SESSION_START:
        return None if event.source == events.COMPACTED else True
    if event.kind in (events.STOP, events.WAITING):
        return True
    return False if event.kind in (events.PROMPT, events.BEFORE_TOOL, events.TOOLS) else None


def _request(prompt: str, parts: list[tuple[str, str]]) -> str:
    """The part of a prompt to recall for: a person's or a script's, but no notice or agent's."""
    if not any(who == speaker.USER for who, _ in parts):
        return ""
    return speaker.without_additions(prompt).strip()


def _of_calls(store: Store, event: Event, session: str) -> list[Entry]:
    """The feed entries for an event's tool calls, or for what the user said about them."""
    entries = []
    for call in event.calls:
        observed = observe(store, call, session, event.cwd)
        if (call.reason or call.answers) and (
            said := speech.of_call(event, call, session, observed)
        ):
            entries += said
        elif observed:
            entries.append(observed)
    return entries


def _describe_milestone(event: Event, report: Report) -> None:
    """Add to the report what the end of a turn, a compaction or the session's end brings."""
    from memdeck.store.activity import tasks

    said = without_injections(event.said)
    if event.kind in (events.STOP, events.REPLY) and (
        reply := excerpt(said, _LONGEST_REPLY, both_ends=True).strip()
    ):
        report.entries = [*report.entries, Entry(kind=feed.REPLY, label="reply", text=reply)]
    elif event.kind == events.AFTER_COMPACTION:
        report.compacted, report.counts = excerpt(said, _LONGEST_SUMMARY).strip(), "compactions"
    elif event.kind == events.BEFORE_COMPACTION:
        report.queues = tasks.COMPACTION
    elif event.kind == events.SESSION_END:
        report.queues = tasks.SESSION_END


def answer(store: Store, event: Event, report: Report) -> None:
    """Add to the report what the agent is to be told, and the line that announces it."""
    given: list[Injection | None] = []
    if event.kind == events.BEFORE_TOOL or (
        event.kind == events.TOOLS and not event.limits.hears_before_tool
    ):
        from . import guarding

        given.append(guarded := guarding.check(store, event, report))
        if guarded and report.denial:
            with removed_values.load(event.session):
                entry = guarding.stopped_entry(store, event, report, guarded)
            _inject(event, report, guarded, entry)
            return
    if store.settings["inject"] == "off":
        return
    given.append(_recalled(store, event, report))
    shown = {number for each in given if each for number in each.shown}
    given.append(_rule_news(store, event, report, shown))
    if parts := [each for each in given if each]:
        from memdeck.store.project.relative_paths import for_checkout

        injection = reduce(Injection.joined, parts)
        injection.text = for_checkout(store.project, injection.text)
        _inject(event, report, injection, announce.of_injection(injection))


def _inject(event: Event, report: Report, injection: Injection, announcement: Entry) -> None:
    """Put an injection into the report, with the entry that announces it."""
    report.injection, report.holds = injection, not (event.hears or report.denial)
    announcement.key = report.answers = _occasion_key(event)
    announcement.untold = not event.shows and (report.holds or event.kind == events.BEFORE_TOOL)
    report.entries = [*report.entries, announcement]


def _recalled(store: Store, event: Event, report: Report) -> Injection | None:
    """What opens a session, the memories for a prompt, or the fix for a command that failed."""
    if event.kind in RECALLING:
        report.entries = [*report.entries, *_load_files(store, report.session)]
    if event.kind == events.SESSION_START:
        report.entries = [*report.entries, *_set_apart(store)]
    if event.kind == events.PROMPT and event.prompt:
        return _on_prompt(store, event, report)
    if event.kind in (events.SESSION_START, events.SUBAGENT_START):
        return _on_start(store, event, report)
    if _asks_history(event) and os.path.exists(history_path()):
        from . import past_fixes

        with removed_values.load(event.session):
            return past_fixes.recall(store, event, report)
    return None


def _rule_news(store: Store, event: Event, report: Report, shown: set[int]) -> Injection | None:
    """Tell a session of the rules that have changed since its last event, if any have."""
    is_starting = event.kind == events.SESSION_START
    can_hear = event.hears and (event.kind != events.BEFORE_TOOL or event.limits.hears_before_tool)
    is_listening = can_hear and event.kind in (events.PROMPT, events.BEFORE_TOOL, events.TOOLS)
    if event.subagent or not report.session or not (is_starting or is_listening):
        return None
    stamp = known_rules.stamp(store)
    last_stamp, known = known_rules.of_session(store, report.agent, report.session) or ("", None)
    if is_starting and event.source != events.RESUMED:
        known = None
    elif stamp == last_stamp:
        return None
    from memdeck.recall.rule_news import news

    ids = None if known is None else {int(number) for number in known.split(",") if number}
    current, injection = news(store, report.agent, report.session, ids, shown, event.directory)
    report.rules_known = (stamp, current)
    if is_listening and (late := _late_handoff(store, event, report)):
        return injection.joined(late) if injection else late
    return injection


def _late_handoff(store: Store, event: Event, report: Report) -> Injection | None:
    """The handoff that the sync at a session's start has brought, which that start did not have."""
    from memdeck.store.activity import late_handoffs

    if not late_handoffs.is_owed(store, report.agent, report.session):
        return None
    from memdeck.recall.start import late_handoff

    return late_handoff(store, report.agent, report.session, event.limits)


def _load_files(store: Store, session: str) -> list[Entry]:
    """Load the memory files that have changed. Announce those that cannot be, once a session."""
    from memdeck.store.markdown import scopes

    scopes.refresh(store, _LONGEST_LOAD)
    faults = scopes.damaged(store)
    key = identifier(f"damaged {crc32(repr(faults).encode())} {session}") if faults else ""
    if not key or feed.by_key(store, key):
        return []
    if len(faults) > 3:
        faults[2:] = [f"{len(faults) - 2:,} more files, which `memdeck status` names"]
    entries = [Entry(kind=feed.ANNOUNCE, label="left out", text=fault) for fault in faults]
    entries[0].key = key
    return entries


def _set_apart(store: Store) -> list[Entry]:
    """Announce, once, that a pin keeps the surrounding repository's memories from this folder."""
    if store.is_global or not pins.folder_around(store.project) or feed.by_key(store, PIN):
        return []
    text = f"the repository's private memories: {PIN} makes this folder a project"
    return [Entry(kind=feed.ANNOUNCE, label="left out", text=text, key=PIN)]


def _on_prompt(store: Store, event: Event, report: Report) -> Injection | None:
    """Recall for a prompt, unless a second hook is reporting the same prompt."""
    from memdeck.recall.prompt import MOST_BYTES, SHOWN, consider, deliver

    if (key := _prompt_key(event)) and feed.by_key(store, key):
        return None
    in_view = sessions.in_view(store, report.agent, report.session)
    by_meaning = False
    if (
        store.settings["meaning"] == "on"
        and (call := hook_call.current.get())
        and call.stays_running
    ):
        from .warm_up import is_warm

        by_meaning = is_warm(store, event.directory)
    reader = ("" if event.subagent else report.agent, event.directory, report.session)
    candidates = consider(
        store, event.prompt, in_view, by_meaning=by_meaning, weak_too=False, reader=reader
    )
    report.in_view = [each.memory.id for each in candidates if each.reason == SHOWN]
    injection = deliver(candidates)
    if not os.path.exists(history_path()):
        return injection
    from memdeck.recall.past import add_to_prompt

    return add_to_prompt(store, report.agent, report.session, event.prompt, injection, MOST_BYTES)


def _on_start(store: Store, event: Event, report: Report) -> Injection | None:
    """The text that opens a session or a subagent."""
    from memdeck.recall import start

    if event.kind == events.SUBAGENT_START:
        return start.subagent_start(store, event.limits)
    before_start(store)
    session = (report.agent, report.session)
    if event.source == events.RESUMED:
        return start.resumed(store, *session, event.limits, event.directory)
    if event.source == ENTERED:
        return start.entered(store, *session, event.limits, event.directory)
    compacted = event.source == events.COMPACTED
    return start.session_start(
        store, *session, compacted=compacted, limits=event.limits, directory=event.directory
    )


def _asks_history(event: Event) -> bool:
    """Whether a command has failed, so that the history may know a fix."""
    return any(call.kind == events.SHELL and call.failed and call.ran for call in event.calls)


def _occasion_key(event: Event) -> str | None:
    """A key that is the same for both reports of an event, when the hook is wired twice."""
    if event.kind == events.SESSION_START:
        own: str | None = event.source
    elif event.kind == events.PROMPT:
        own = _prompt_key(event)
    else:
        own = event.calls[0].id if event.calls else event.subagent_id
    return identifier(f"{event.kind} {own} {event.session}") if own and event.session else None


def _prompt_key(event: Event, text: str = "") -> str | None:
    """A key for a prompt. One typed during a turn has that turn's id, so its text counts too."""
    if not event.turn:
        return None
    checksum = crc32((event.prompt or text).encode(errors="replace"))
    return identifier(f"{checksum} {event.turn} {event.session}")
