"""What the history has to say about a tool call: before it runs, or once it has failed."""

from __future__ import annotations

import os

from ..agents import event as events
from ..recall import past
from ..text.redact import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..agents.event import Event
    from ..store.database import Store
    from ..store.deliveries import Delivery
    from ..store.recorder import Report

_LONGEST = 4_000


def recall(store: Store, event: Event, report: Report) -> Delivery | None:
    call, asker = event.calls[0], (store, report.agent, report.session)
    subject = excerpt(call.subject, _LONGEST)
    if event.kind == events.TOOLS:
        return past.after_failure(*asker, subject, excerpt(call.output, _LONGEST, both_ends=True))
    if call.kind == events.SHELL:
        return past.before_command(*asker, subject)
    return past.before_edit(*asker, os.path.join(event.cwd, subject))
