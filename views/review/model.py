"""The Review screen: new memories beside their evidence, flagged pairs, and stale memories."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from memdeck.curate import review
from memdeck.curate.stale import Stale
from memdeck.curate.stale import listed as list_stale
from memdeck.store import clock
from memdeck.store.activity import feed, timeline, worth
from memdeck.store.db.connection import Store
from memdeck.store.markdown import scopes
from memdeck.store.memory import flags, memories
from memdeck.store.memory.flags import Flag
from memdeck.store.memory.memories import Memory
from memdeck.store.memory.writer import DOUBTFUL_TAG
from memdeck.text.escape import shorten
from memdeck.text.speech import answers
from memdeck.views.core.actions import key
from memdeck.views.core.styled import Column, Document, Line, Row, diff, tabs
from memdeck.views.learning import wording
from memdeck.views.memories import documents, guarding, quotations
from memdeck.views.memories.transfer import offer_learning
from memdeck.views.memories.use import describe_usage
from memdeck.views.workspace import learning_job

from . import proposals, stale
from .proposals import GUARDS

NEW, PAIRS, STALE = "New", "Pairs", "Stale"
QUEUES = (NEW, PAIRS, STALE, GUARDS)
COLUMNS = (Column("mark", 1), Column("ids", 13), Column("text"), Column("why", 34, needs=96))
_DOUBTFUL = (
    "Held back: your words do not bear it out. A model called it a rule, or it repeats an order"
    " found in a tool's output."
)
_UNACCEPTED = (
    "Accept it, and agents get this version as yours. Archive it, and its file is deleted."
)
_EMPTY_NOTES = {
    NEW: "Extracted memories appear here beside their evidence. They work without a review.",
    PAIRS: "Memories that may repeat or contradict each other appear here.",
    STALE: stale.EMPTY_NOTE,
    GUARDS: proposals.EMPTY_NOTE,
}


@dataclass
class Queues:
    """What waits for review. An item is a flag's id in Pairs, and a memory's id elsewhere."""

    new: list[int] = field(default_factory=list)
    pairs: dict[int, Flag] = field(default_factory=dict)
    stale: dict[int, Stale] = field(default_factory=dict)
    guards: list[int] = field(default_factory=list)

    def items(self, queue: str) -> list[int]:
        if queue == GUARDS:
            return self.guards
        return self.new if queue == NEW else list(self.pairs if queue == PAIRS else self.stale)

    def memories_of(self, queue: str, item: int) -> list[int]:
        """The ids of an item's memories. Of a pair, the older is first."""
        return [self.pairs[item].older, self.pairs[item].newer] if queue == PAIRS else [item]

    def title(self, queue: str) -> Line:
        return tabs({name: len(self.items(name)) for name in QUEUES}, queue)

    def next_waiting(self, queue: str) -> str | None:
        """The next other queue that is not empty, if there is one."""
        at = QUEUES.index(queue)
        return next(filter(self.items, QUEUES[at + 1 :] + QUEUES[:at]), None)

    def empty_note(self, store: Store, queue: str) -> Document:
        if queue == NEW and learning_job.is_under_way(store):
            return (
                Document().add(*wording.progress(store)).say("What it finds arrives here.", "dim")
            )
        if queue == NEW and (why := learning_job.why_stopped(store)):
            document = Document().add(*wording.progress(store)).say(why).gap()
            return document.offer(key("learn"), "go on")
        return offer_learning(self.all_clear(queue)) if queue == NEW else self.all_clear(queue)

    def all_clear(self, queue: str) -> Document:
        document = Document().say("All clear", "good").say(_EMPTY_NOTES[queue], "dim").gap()
        if other := self.next_waiting(queue):
            document.offer(key("next_tab"), f"on to {other}")
        return document

    def rows(self, store: Store, queue: str, items: Sequence[int], marks: set[int]) -> list[Row]:
        rows: list[Row] = []
        for item in items:
            found = memories.by_ids(store, self.memories_of(queue, item))
            memory = found[-1]
            text = quotations.in_a_row(
                memory, [*guarding.in_a_row(memory), (shorten(memory.text, 240), "")]
            )
            ids: Line = [(" ".join(each.label for each in found), "accent")]
            mark: Line = [("✓" if item in marks else "", "good")]
            rows.append([mark, ids, text, self._why(store, queue, item, memory)])
        return rows

    def _why(self, store: Store, queue: str, item: int, memory: Memory) -> Line:
        if queue == NEW and (why := review.why_new(store, memory)):
            return [(why, "warn")]
        if queue == NEW:
            held: Line = [("  held back", "warn")] if memory.pending else []
            return [(f"{memory.category}, {clock.age(memory.updated)} ago", "dim"), *held]
        if queue == GUARDS:
            return proposals.why(memory)
        return [(self.pairs[item].reason if queue == PAIRS else self.stale[item].why, "dim")]

    def sides(self, store: Store, queue: str, item: int) -> tuple[Document, Document]:
        """The two documents for an item: a pair's memories, or a memory and why it is listed."""
        found = memories.by_ids(store, self.memories_of(queue, item))
        if queue == PAIRS:
            changes = diff(found[0].text, found[1].text)
            older = _side(store, found[0], [span for span in changes if span[1] != "added"])
            newer = _side(store, found[1], [span for span in changes if span[1] != "removed"])
            newer.paragraphs.insert(1, ("flag", [(self.pairs[item].reason, "warn")]))
            return older, newer
        own = _side(store, found[0], [(found[0].text, "strong")], quoted=queue == STALE)
        if queue == STALE:
            return own, stale.side(found[0], self.stale[item])
        if why := review.why_new(store, found[0]):
            file = scopes.file_of(store, item) or ""
            document = Document("Where it is from").say(file, label="file").say(why, "warn")
            return own, document.say(_UNACCEPTED, "dim")
        return own, _evidence(store, found[0])


def load(store: Store, seconds: float = stale.SECONDS_TO_CHECK) -> Queues:
    """Read all the queues, after checking memories against the checkout for so many seconds."""
    pairs = {pair.id: pair for pair in flags.open_pairs(store)}
    outdated = list_stale(store, seconds=seconds)
    return Queues(review.new(store), pairs, outdated, proposals.load(store))


def _side(store: Store, memory: Memory, text: Line, *, quoted: bool = True) -> Document:
    """One memory as a side shows it, with `text` in place of its own."""
    title = f"{memory.label} {memory.author}, {clock.age(memory.updated)} ago"
    plain: Line = [(words, "bad" if role == "removed" else role) for words, role in text]
    document = Document(title, links=[memory.id]).add(*plain)
    if quoted:
        quotations.add_to(document, memory)
    guarding.add_to(document, memory).add(*documents.traits(memory))
    document.say(describe_usage(worth.usage(store, memory)), "dim", label="used")
    for old in memories.replaced_by(store, memory)[:3]:
        document.add((f"{old.label} ", "accent"), (old.text, "dim"), label="was")
    return document.say("; ".join(memory.cues), "dim", label="cues") if memory.cues else document


def _evidence(store: Store, memory: Memory) -> Document:
    """The user's words and the feed entries that a new memory came from."""
    document = quotations.add_to(Document("Evidence"), memory)
    if DOUBTFUL_TAG in memory.tags:
        document.say(_DOUBTFUL, "warn")
    spoken = quotations.entry_of(store, memory)
    anchor, entries = timeline.around(store, f"o{spoken}" if spoken else str(memory.id), 2)
    said = [entry for entry in entries if entry.kind != feed.ANNOUNCE]
    if memory.quote_session and not said:
        return document.gap().offer(key("origin"), "read that session")
    if memory.quote and said:
        document.gap()
    for entry in sorted(said, key=lambda entry: entry.id != anchor):
        cited = entry.id == anchor
        if not cited:
            document.say(shorten(entry.summary, 100), "dim", label=entry.shown_label)
        elif entry.summary != memory.quote:
            document.say(entry.summary, label=entry.shown_label)
        if cited and entry.output:
            document.say(
                entry.output.strip(), "bad" if entry.failed else "", label=_what_output_is(entry)
            )
    return (
        document if said or memory.quote else document.say("From the session's transcript.", "dim")
    )


def _what_output_is(entry: feed.Entry) -> str:
    """The label for an entry's output, which for a prompt is what the user replied to."""
    if entry.kind != feed.PROMPT:
        return " "
    return "asked" if answers.asks(entry.tool) else "refused"
