"""Queueing work when the user speaks and at a session's milestones, and starting the job."""

from __future__ import annotations

from memdeck.agents import event as events
from memdeck.consolidate.job import lock, triggers
from memdeck.store.activity import feed
from memdeck.store.branches.standing import have_branches_moved
from memdeck.store.checks import due as checks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memdeck.agents.event import Event
    from memdeck.store.activity.feed import Entry
    from memdeck.store.activity.recorder import Report
    from memdeck.store.db.connection import Store

_MILESTONES = (events.SESSION_START, events.STOP, events.SESSION_END)


def follow_up(store: Store, event: Event, report: Report) -> list[Entry]:
    """Queue the work that an event calls for, and start the job. Returns what to announce."""
    if event.kind in (events.TOOLS, events.PROMPT, events.REPLY):
        said = [entry for entry in report.entries if entry.kind == feed.PROMPT]
        if triggers.after_speech(store, report.agent, report.session, said) and triggers.has_work(
            store
        ):
            lock.start_job(store)
        return []

    # These need no task, as the store itself shows them.
    has_chores = event.kind in _MILESTONES and (
        triggers.lacks_vectors(store)
        or checks.is_due(store, starting=event.kind == events.SESSION_START)
        or have_branches_moved(store)
    )
    to_sync = event.kind == events.SESSION_START and triggers.queue_sync(store)
    if store.settings["capture"] == "off":
        to_sync = to_sync or (event.kind == events.SESSION_END and triggers.queue_sync(store))
        if (
            has_chores
            or to_sync
            or (event.kind == events.SESSION_START and triggers.lacks_backup(store))
        ):
            lock.start_job(store)
        return []
    told = []
    if event.kind == events.STOP:
        with store:
            triggers.after_turn(store, report.agent, report.session)
    elif event.kind == events.SESSION_START:
        with store:
            told = triggers.report_killed(store)
            if event.source == events.NEW:
                triggers.at_start(store, report.agent, report.session)
    if event.kind in _MILESTONES:
        triggers.freshen_history(store, at_once=event.kind != events.STOP)
    if event.kind == events.SESSION_END:  # last, so that it carries what the session has taught
        triggers.queue_sync(store)
    if has_chores or triggers.has_work(store):
        lock.start_job(store)
    return told


def start_job_if_needed(store: Store) -> None:
    if triggers.has_work(store):
        lock.start_job(store)
