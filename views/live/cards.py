"""Live's cards for the model, the plan and background work, and choosing which cards are shown."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from memdeck.consolidate.job import lock
from memdeck.consolidate.job.backlog import DUE_AT, backlog
from memdeck.consolidate.llm import ledger
from memdeck.consolidate.llm.health import price, tokens
from memdeck.plan import plans
from memdeck.store.activity import feed
from memdeck.store.db.connection import Store
from memdeck.text.escape import count, shorten
from memdeck.views.core.actions import is_offered, key
from memdeck.views.core.styled import Document, Line, sparkline
from memdeck.views.learning import wording
from memdeck.views.plan.model import drift_card, drift_in_a_line

from . import sessions
from .consolidation import waiting

MOST_CARDS = 6
_CARD_CELLS = 36


@dataclass(frozen=True)
class Summary:
    """Something that is in use, as a card and, for where no card fits, in a few words."""

    card: Document
    brief: Line
    action: str
    """What opening the card runs."""
    is_count: bool = False
    """Whether its few words are only a number and what it counts."""


def cards_that_fit(columns: int) -> int:
    return min(MOST_CARDS, columns // _CARD_CELLS)


def in_use(store: Store) -> list[Summary]:
    """The background work, the plan and the model, leaving out whichever is idle."""
    found = (_background_work(store), _plan(store), _model(store))
    return [summary for summary in found if summary]


def in_a_line(summaries: Iterable[Summary]) -> Line:
    return [span for summary in summaries for span in (*summary.brief, ("  ", ""))]


def _tidying(store: Store) -> Line:
    """The stage of the consolidation that is running, if one is."""
    if not ((stage := store.state("stage", "")) and lock.is_held(store)):
        return []
    from memdeck.consolidate.stages.engine import STAGES

    if stage not in STAGES:
        return []
    return [(f"tidying: {stage}… {list(STAGES).index(stage) + 1}/{len(STAGES)}", "accent")]


def _background_work(store: Store) -> Summary | None:
    """What waits to be read and tidied, and what the job is doing."""
    behind, unread = backlog(store), waiting(store)
    doing = wording.progress(store) or _tidying(store)
    is_due = behind.memories >= DUE_AT
    if not (doing or is_due or (unread != "nothing" and store.settings.has_model)):
        return None
    card = Document("Background work").say(unread, label="to read")
    card.say(count(behind.memories, "new memory"), "warn" if is_due else "", label="to tidy")
    if doing:
        card.add(*doing)
    elif is_offered("consolidate"):
        card.add((key("consolidate"), "hint"), (" does it now", "dim"))
    brief = f"{behind.memories:,} to tidy" if is_due else f"{unread} to read"
    return Summary(card, doing or [(brief, "dim")], "consolidate")


def _model(store: Store) -> Summary | None:
    """That no model is chosen, or else what it has cost today, if it was called."""
    if not store.settings.has_model:
        brief: Line = [("no model: little is learned; ", "warn"), *_model_hint()]
        return Summary(spend_card(store), brief, "model")
    if not (today := ledger.today()).calls:
        return None
    spent = price(today) or f"{tokens(today.tokens)} tokens"
    return Summary(spend_card(store), [("model ", "dim"), (spent, "")], "model")


def _plan(store: Store) -> Summary | None:
    plan = plans.live(store)
    if plan is None or plan.is_dormant(plan.session):
        return None
    return Summary(drift_card(store, plan), drift_in_a_line(plan), "show_plan")


def spend_card(store: Store) -> Document:
    """What the model has used today and this week."""
    week, card = ledger.spend(7), Document("Model today")
    today = week[-1]
    if not store.settings.has_model:
        card.say("None, so little is learned.", "warn").say("Plain orders are still kept.", "dim")
        return card.add(*_model_hint())
    cap = int(store.settings["llm.daily_tokens"])
    used: Line = [(f"{price(today)}  ", "strong")] if price(today) else []
    card.add(
        *used,
        (f"{count(today.calls, 'call')}  {tokens(today.tokens)}", ""),
        (f"/{tokens(cap)} tokens", "dim"),
    )
    total = tokens(sum(day.tokens for day in week))
    card.add(
        ("7 days ", "dim"),
        (sparkline([day.tokens for day in week]), "accent"),
        (f" {total} tokens", ""),
    )
    shares = (
        f"{name} {100 * n // today.tokens}%"
        for name, n in sorted(today.by_purpose.items(), reverse=True)
        if n
    )
    return card.say("  ".join(shares) or f"through {store.settings['llm.backend']}", "dim")


def _model_hint() -> Line:
    if is_offered("model"):
        return [(key("model"), "hint"), (" chooses one", "dim")]
    return [("see memdeck status", "dim")]


def gauges_card(summaries: list[Summary]) -> Document:
    """Each summary in a line, for the compact window. The first line has the day's counts."""
    card = Document("Today").add(*in_a_line(each for each in summaries if each.is_count))
    for summary in summaries:
        if not summary.is_count:
            card.add(*summary.brief)
    return card


def status_line(store: Store) -> Line:
    """The sessions and what is in use, for the desktop window's status bar."""
    return [*in_a_line(in_use(store)), *sessions.in_a_line(sessions.of_store(store, limit=20))]


def last_announced(store: Store) -> Line:
    """What memdeck last announced, for the desktop window's status bar."""
    entry = feed.last_announced(store)
    if entry is None:
        return []
    return [
        (f"▸ {entry.shown_label}  ", "accent"),
        (shorten(entry.text, 200), "dim"),
    ]
