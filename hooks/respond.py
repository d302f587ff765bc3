"""Handling one event from start to finish. A failure is reported to the user, never raised."""

from __future__ import annotations

import os

from memdeck.agents import event as events
from memdeck.agents.event import Event, Reply
from memdeck.store import clock, hook_call
from memdeck.store.activity import feed, injections, recorder
from memdeck.store.activity.feed import Entry
from memdeck.store.activity.recorder import Report
from memdeck.store.db.connection import Store
from memdeck.store.errors import OutdatedError, explain
from memdeck.store.project.identity import NoProjectError
from memdeck.store.project.settings import ExcludedError, UnreadableSettingsError
from memdeck.text.redact.redaction import excerpt

from . import announce, following, planning
from .events import RECALLING, answer, describe
from .following import Place

_PATIENCE = 0.4  # seconds to wait for the write lock before spooling
# What a hook prints at these goes to the model, or is an error.
_SILENT = (events.BEFORE_COMPACTION, events.AFTER_COMPACTION, events.SESSION_END, events.WAITING)
_UNREADABLE = "the settings cannot be read, so nothing is recorded: see `memdeck status`"


def respond(agent: str, event: Event) -> Reply:
    """Record an event in its project's store, and return what to tell the agent and the user."""
    starting = event.kind == events.SESSION_START
    event.directory = _absolute(event.directory)
    try:
        store = Store.for_memories(event.directory, patience=_PATIENCE)
        store.settings.refuse_excluded(_absolute(event.cwd or store.project.checkout))
        place = following.place_of(store, agent, event)
    except ExcludedError:
        return Reply()
    except UnreadableSettingsError as error:
        from memdeck.store.log import log

        if not starting:
            return Reply()
        log(error.cause)
        return Reply(lines=[announce.line(feed.ERROR, _UNREADABLE)])
    try:
        if place.is_another_project:
            return _respond_below_parent(place, agent, event)
        return _respond(place, agent, event)
    finally:
        for opened in {store, place.store}:
            _close(opened)


def _close(store: Store) -> None:
    """Close the store once the reply is out, since closing waits for the disk."""
    if call := hook_call.current.get():
        call.after_reply.append(store.close)
    else:
        store.close()


def _absolute(directory: str) -> str:
    """A folder that a payload names. An empty or relative one starts from the hook's own folder."""
    expanded = os.path.expanduser(directory)
    return (
        expanded if os.path.isabs(expanded) else os.path.join(hook_call.current_folder(), expanded)
    )


def _respond_below_parent(place: Place, agent: str, event: Event) -> Reply:
    """Respond in a repository that the session has entered from a parent folder."""
    from . import missed_events, parent_folder

    store, replies = place.store, []
    if place.started.settings["capture"] == "off":
        store.settings.values["capture"] = "off"
    if parent := parent_folder.store_to_ask(place, event):
        copy = Event(**vars(event))
        try:
            replies.append(_handle(parent, copy, _describe(parent, agent, copy), follows_up=False))
        finally:
            _close(parent)
        if replies[0].denial:
            return replies[0]
    try:
        for made_up in parent_folder.arrival(place, agent, event):
            report = describe(store, agent, made_up)
            report.transcript, report.bookmark = "", missed_events.bookmark(event)
            replies.append(_handle(store, made_up, report))
    except Exception:
        pass  # a later event tries again; recording this one meets the same failure, and reports it
    return _joined(event, replies, _respond(place, agent, event))


def _describe(store: Store, agent: str, event: Event) -> Report:
    """Make the report of the event that the hook was called for."""
    report = describe(store, agent, event)
    if call := hook_call.current.get():
        report.call = call.id
    return report


def _respond(place: Place, agent: str, event: Event) -> Reply:
    store = place.store
    if place.whereabouts.has_left_project and event.kind == events.TOOLS:
        # A batch repeats calls that were recorded, perhaps in another project.
        event.calls = [c for c in event.calls if c.ran or c.refused or c.reason or c.answers]
    if store.settings["capture"] == "off":
        from memdeck.store.project import opt_out

        opt_out.mark(event.session)
    if store.is_global:  # outside a project nothing is captured, and only global memories apply
        from memdeck.store.markdown.folders import folder

        is_concerned = event.kind in (*RECALLING, events.BEFORE_TOOL, events.TOOLS)
        if not is_concerned or not (store.exists or os.path.exists(folder(store))):
            return Reply()
        store.settings.values["capture"] = "off"
    if event.may_be_continuing and not event.continuing:
        from .missed_events import is_continuing

        event.continuing = is_continuing(store, agent, event)
    report = _describe(store, agent, event)
    report.is_visit = place.is_visit
    if place.is_another_project:  # the transcript has what was said in the others too
        report.transcript = ""
    if event.kind == events.WAITING:
        return _record(store, report, event)
    earlier = _catch_up(store, event, report) if event.catches_up and report.session else Reply()
    return _joined(event, [earlier], _handle(store, event, report))


def _joined(event: Event, earlier: list[Reply], reply: Reply) -> Reply:
    """Put the lines and the context of earlier replies before those of the last."""
    reply.lines = [line for each in (*earlier, reply) for line in each.lines]
    reply.context = "\n".join(each.context for each in (*earlier, reply) if each.context)
    if event.limits.size(reply.context) > event.limits.most:
        from memdeck.recall.wording import fitted

        reply.context = fitted(reply.context, event.limits)
    return reply


def _catch_up(store: Store, event: Event, report: Report) -> Reply:
    """Handle the events that the agent never reported, and hand over any context that was held."""
    from . import missed_events

    reply = Reply()
    try:
        for missed in missed_events.missed(store, event, report):
            told = _handle(store, missed, describe(store, report.agent, missed))
            reply.lines = [*reply.lines, *told.lines]
            report.time = clock.now()
        if store.settings["inject"] == "on":
            reply.context = missed_events.held(store, event, report)
    except Exception:
        pass  # a later event tries again; recording this one meets the same failure, and reports it
    return reply


def _handle(store: Store, event: Event, report: Report, *, follows_up: bool = True) -> Reply:
    """Work out the answer to an event, then record both. `follows_up` lets the plan and job act."""
    starting = event.kind == events.SESSION_START
    try:
        answer(store, event, report)
    except Exception as error:
        report.denial, report.matches = "", ()
        report.entries = [*report.entries, *_failure(store, error, always=starting)]
    if event.kind == events.BEFORE_TOOL:  # which leaves a trace only if there is something to say
        has_news = report.entries or report.matches or (report.rules_known and store.exists)
        return _record(store, report, event) if has_news else Reply()
    return _record(store, report, event if follows_up and not store.is_global else None)


def report_failure(agent: str, directory: str, error: Exception) -> Reply:
    """Report a failure that left no event to handle, such as a payload that does not parse."""
    try:
        store = Store.at(_absolute(directory), patience=_PATIENCE)
    except (NoProjectError, ExcludedError, UnreadableSettingsError):
        return Reply()
    entries = _failure(store, error, always=True)
    report = Report(time=clock.now(), agent=agent, session="", entries=entries)
    try:
        return _record(store, report, None)
    finally:
        _close(store)


def _record(store: Store, report: Report, event: Event | None) -> Reply:
    """Write or spool the report, do what follows from it, and make the reply."""
    kind = event.kind if event else ""
    starting = kind == events.SESSION_START
    silent = kind in _SILENT or bool(event and not event.shows)
    reply, unwritten = Reply(), report
    untold: list[Entry] = []
    try:
        if starting or report.ends:
            store.register()
        recorder.record(store, report)
        unwritten = Report(time=report.time, agent=report.agent, session="")
        if report.already_recorded:
            from . import enqueue

            enqueue.start_job_if_needed(store)  # whoever recorded it may have got no further
            event = None
        if kind in (events.BEFORE_TOOL, events.WAITING):  # from which nothing follows
            event = None
        if event:
            reply, untold = planning.follow_up(store, event, report)
        if event and _may_need_the_job(store, event, report):
            from . import enqueue

            untold += enqueue.follow_up(store, event, report)
        if not silent:
            untold = [*feed.take_untold(store), *untold]
    except Exception as error:
        if report.only_pauses and unwritten is report:
            _let_through(report)
        _spool(store, unwritten, error, always=starting, silent=silent)
    reports = [report] if unwritten is report else [report, unwritten]
    own = [entry for each in reports for entry in each.entries if entry.kind == feed.ANNOUNCE]
    if report.injection and report.injection.occasion == injections.STOPPED:
        reply.denial = report.injection.text
    elif report.denial:  # a duplicate of a stopped call has no injection
        reply.denial = report.denial
    elif report.injection and not report.holds:
        reply.context = f"{report.injection.text}\n{reply.context}".rstrip("\n")
    reply.lines = [] if silent else announce.lines([*untold, *own], store.settings["announce"])
    return reply


def _let_through(report: Report) -> None:
    """Take back a pause that could not be recorded, as it would stop the repeat too."""
    report.denial, report.injection, report.matches = "", None, ()
    report.entries = [entry for entry in report.entries if entry.label != feed.STOPPED]


def _may_need_the_job(store: Store, event: Event, report: Report) -> bool:
    """Whether an event can queue work. Most within a turn cannot, and so skip those imports."""
    if event.kind not in (events.TOOLS, events.PROMPT, events.REPLY):
        return event.kind != events.SUBAGENT_START
    said = (entry for entry in report.entries if entry.kind == feed.PROMPT)
    return any(entry.tool or store.settings.has_model for entry in said)


def _spool(store: Store, report: Report, error: Exception, *, always: bool, silent: bool) -> None:
    """Keep a report that could not be written for the next writer, with a note of the failure."""
    if not any(entry.label == feed.ERROR for entry in report.entries):
        report.entries = [*report.entries, *_failure(store, error, always=always)]
    if silent:  # nothing can be shown now, so a later hook does it
        for entry in report.entries:
            entry.untold = entry.label == feed.ERROR
    try:
        recorder.spool(store, report)
    except Exception as second:
        _failure(store, second, always=True)
        [told] = _failure(store, error, always=True)
        told.text = f"Not recorded: {told.text}"
        report.entries = [*(entry for entry in report.entries if entry.label != feed.ERROR), told]


def _failure(store: Store, error: Exception, *, always: bool) -> list[Entry]:
    """Log a failure and make its feed entry. An outage is reported once, not at each tool call."""
    from memdeck.store.log import log

    if isinstance(error, OutdatedError):
        from memdeck.consolidate.job.lock import start_job

        start_job(store)
    if not always and recorder.spooled(store):
        return []
    problem = explain(error)
    path = log(f"{store.project.root}: {problem.cause}")
    remedy = problem.remedy if path in problem.remedy else f"{problem.remedy} The log is {path}"
    return [feed.failure(excerpt(problem.cause, 500), excerpt(remedy, 1000), untold=False)]
