"""What the history has to say about a tool call: before it runs, or once it has failed."""

from __future__ import annotations

import os

from ..agents import event as events
from ..recall import past
from ..text.redact import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..agents.event import Event, ToolCall
    from ..store.database import Store
    from ..store.deliveries import Delivery
    from ..store.recorder import Report

_LONGEST = 4_000
_MOST_CALLS = 5  # the files of one patch


def recall(store: Store, event: Event, report: Report) -> Delivery | None:
    found = (_about(store, event, report, call) for call in event.calls[:_MOST_CALLS])
    return next(filter(None, found), None)


def _about(store: Store, event: Event, report: Report, call: ToolCall) -> Delivery | None:
    asker, subject = (store, report.agent, report.session), excerpt(call.subject, _LONGEST)
    fix = None
    if call.kind == events.SHELL and call.failed and call.ran:
        fix = past.after_failure(*asker, subject, excerpt(call.output, _LONGEST, both_ends=True))
    if fix or (event.kind == events.TOOLS and not event.no_before_tool):
        return fix
    if call.kind == events.SHELL:
        return past.before_command(*asker, subject)
    return past.before_edit(*asker, os.path.join(event.cwd, subject))
