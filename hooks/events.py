"""What happens at each agent event. Nothing here writes: it fills in a report."""

from __future__ import annotations

from zlib import crc32

from ..agents import event as events
from ..agents.event import Event
from ..store import clock, feed, sessions
from ..store.deliveries import Delivery
from ..store.feed import Entry
from ..store.project import branch
from ..store.recorder import Report
from ..text.escape import count, shorten, tokens_in
from ..text.frames import without_frames
from ..text.redact import excerpt
from .observe import identifier, observe
from .planning import signals_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.database import Store

_LONGEST_REPLY = 2_000
_LONGEST_SUMMARY = 6_000


def describe(store: Store, agent: str, event: Event) -> Report:
    """The report of an event. This needs no database, so it works with a damaged one."""
    report = Report(
        time=clock.now(),
        agent=agent,
        session=identifier(event.session),
        checkout=identifier(store.project.checkout),
        branch=identifier(branch(store.project.checkout)),
        transcript=identifier(event.transcript),
        clears_view=event.kind == events.SESSION_START and event.source != events.RESUMED,
        ends=event.kind == events.SESSION_END,
        claims=[identifier(call.id) for call in event.calls if call.kind == events.OWN],
    )
    if event.prompt:
        from ..recall.prompt import searchable

        event.prompt = searchable(event.prompt)
    if store.settings["capture"] != "off":
        observed = (observe(store, call, report.session, event.cwd) for call in event.calls)
        report.entries = [entry for entry in observed if entry]
        if event.prompt:
            key = _prompt_key(event)
            report.entries = [Entry(kind=feed.PROMPT, label="you", text=event.prompt, key=key)]
            report.title = "" if event.prompt.startswith("/") else shorten(event.prompt, 200)
        if event.kind not in (events.TOOLS, events.PROMPT):
            _describe_milestone(event, report)
        report.signals = list(signals_of(store, event))
        for signal in report.signals:
            signal.checkout = store.checkout_key
    return report


def _describe_milestone(event: Event, report: Report) -> None:
    from ..store import tasks

    said = without_frames(event.said)
    if event.kind == events.STOP and (
        reply := excerpt(said, _LONGEST_REPLY, both_ends=True).strip()
    ):
        report.entries = [Entry(kind=feed.REPLY, label="reply", text=reply)]
    elif event.kind == events.AFTER_COMPACTION:
        report.compacted, report.counts = excerpt(said, _LONGEST_SUMMARY).strip(), "compactions"
    elif event.kind == events.BEFORE_COMPACTION:
        report.queues = tasks.COMPACTION
    elif event.kind == events.SESSION_END:
        report.queues = tasks.SESSION_END


def answer(store: Store, event: Event, report: Report) -> None:
    """Add to the report what the agent is to be told, and the line that announces it."""
    if store.settings["inject"] == "off":
        return
    if event.kind == events.PROMPT and event.prompt:
        from ..recall.prompt import consider, deliver

        if (key := _prompt_key(event)) and feed.by_key(store, key):
            return
        in_view = sessions.in_view(store, report.agent, report.session)
        if delivery := deliver(consider(store, event.prompt, in_view)):
            ids = " ".join(f"#{number}" for number in delivery.shown)
            _deliver(report, delivery, "recall", f"{count(len(delivery.shown), 'memory')} {ids}")
    elif event.kind == events.SESSION_START and event.source == events.RESUMED:
        from ..recall.start import resumed

        if delivery := resumed(store):
            _deliver(report, delivery, "inject", _contents(delivery))
    elif event.kind == events.SESSION_START:
        from ..recall.start import session_start

        session = sessions.number(store, report.agent, report.session)
        delivery = session_start(store, session, compacted=event.source == events.COMPACTED)
        _deliver(report, delivery, "inject", _contents(delivery))
    elif event.kind == events.SUBAGENT_START:
        from ..recall.start import subagent_start

        if delivery := subagent_start(store):
            _deliver(report, delivery, "inject", f"{_contents(delivery)}, to a subagent")


def _prompt_key(event: Event) -> str | None:
    """A prompt typed during a turn has that turn's id, so the text counts too."""
    if not event.turn:
        return None
    return identifier(f"{crc32(event.prompt.encode())} {event.turn} {event.session}")


def _deliver(report: Report, delivery: Delivery, label: str, text: str) -> None:
    report.delivery = delivery
    entry = Entry(kind=feed.ANNOUNCE, label=label, text=text, memories=delivery.shown)
    report.entries = [*report.entries, entry]


def _contents(delivery: Delivery) -> str:
    given = sum(len(layer["ids"]) for layer in delivery.layers)
    entries = {layer["name"]: layer.get("entries", 0) for layer in delivery.layers}
    parts = [count(given, "memory")] * bool(given)
    parts += [count(entries["directives"], "directive")] if entries.get("directives") else []
    parts += ["handoff"] * bool(entries.get("handoff"))
    if not parts:
        return "no memories yet, only how to save one"
    cut = max(layer["cut"] for layer in delivery.layers)
    return f"{', '.join(parts)}, {tokens_in(delivery.text)} tokens" + (
        f", {cut:,} left out" if cut else ""
    )
