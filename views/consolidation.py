"""What `c` shows before it spends anything."""

from __future__ import annotations

from ..consolidate import health, ledger
from ..consolidate.backends import DESCRIPTIONS, WHAT_IS_SENT
from ..consolidate.backlog import backlog
from ..consolidate.forecast import expected_calls
from ..store.database import Store
from ..text.escape import count
from .actions import key
from .styled import Document


def preview(store: Store, *, deep: bool) -> Document:
    behind, settings = backlog(store), store.settings
    document = Document("Consolidate deeply" if deep else "Consolidate")
    work = f"{count(behind.memories, 'new memory')}, {count(behind.waiting, 'observation')} waiting"
    document.say(work, label="backlog")
    if settings.has_model:
        calls = expected_calls(store, deep=deep)
        stages = ", ".join(f"{stage} {number}" for stage, number in calls.items())
        more = "; more while merges are found" if deep and "reworded" in calls else ""
        document.say(health.describe(store), "strong", label="model")
        document.say(
            f"about {sum(calls.values())} ({stages}){more}" if calls else "none", label="calls"
        )
        cap = int(settings["llm.daily_tokens"])
        document.say(f"{ledger.spend(1)[0].tokens:,} of {cap:,} tokens used", label="today")
    else:
        document.say(f"none, so only the rules run ({key('model')} chooses one)", label="model")
    return document.gap().say(
        "It runs in the background, goes on if you quit, and is one undo step.", "dim"
    )


def consent(backend: str) -> Document:
    document = (
        Document(f"Use {backend}").say(DESCRIPTIONS[backend], "strong").gap().say(WHAT_IS_SENT)
    )
    return document.gap().say(
        "This applies to all projects. What waits already is sent only when you consolidate.", "dim"
    )
