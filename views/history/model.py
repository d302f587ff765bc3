"""The History screen: every agent's past sessions, and reading one of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memdeck.history.db import connection, sessions
from memdeck.history.db.messages import Message
from memdeck.history.ingest import indexing
from memdeck.history.search import find as search
from memdeck.history.search.find import Conversation, Filters, Hit
from memdeck.history.search.query import HistoryQuery
from memdeck.history.sources.catalog import AGENTS
from memdeck.recall.on_request import language_hint
from memdeck.store import clock, dates
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from memdeck.text.escape import count, shorten
from memdeck.views.core.actions import key, phrase
from memdeck.views.core.styled import Column, Document, Line, Row
from memdeck.views.memories.quotations import is_in

from .reading import SPEAKERS, Reading, marked

COLUMNS = (
    Column("agent", 7),
    Column("date", 6),
    Column("title", 32),
    Column("snippet"),
    Column("hits", 3, right=True),
)
_FILTER = re.compile(
    r'(?<!\S)(agent|project|file|since|before|session):("[^"]*"?|\S*)', re.IGNORECASE
)
_MOST = 200
_BEFORE_LATEST = 40  # columns of a passage, where a later one follows it
_RECENT = 300 * clock.DAY  # A date within this time is shown without its year.


@dataclass
class SessionResults:
    """The sessions that a search found. `everywhere` says that it covered all projects."""

    words: str = ""
    hits: list[Hit] = field(default_factory=list)
    summary: Line = field(default_factory=list)
    empty_note: Document = field(default_factory=Document)
    everywhere: bool = False
    corrections: Sequence[str] = ()
    """The words that were also searched for, as others looked like slips."""

    def rows(self, positions: Sequence[int]) -> list[Row]:
        return [self._row(self.hits[position]) for position in positions]

    def _row(self, hit: Hit) -> Row:
        words = " ".join([self.words, *self.corrections])
        session, query = hit.session, HistoryQuery(words, typing=not self.corrections)
        snippet = _around_match(query, " ".join(hit.snippet.split()), 200, 12)
        passages = marked(query, [(snippet, "dim")])
        if hit.latest:
            passages = marked(query, [(shorten(snippet, _BEFORE_LATEST), "dim")])
            latest = _around_match(query, hit.latest, 200, 30)
            passages += [(" later: ", "warn"), *marked(query, [(latest, "dim")])]
        folder = session.place.folder.replace("\\", "/").rpartition("/")[2]
        is_old = clock.now() - hit.time > _RECENT
        project: Line = [(f"{folder} ", "info")] if self.everywhere else []
        return [
            [(session.agent, "info")],
            [(clock.local(hit.time, "%b'%y" if is_old else "%d %b"), "dim")],
            [*project, (shorten(session.title, 200), "")],
            passages,
            [(str(hit.hits or ""), "dim")],
        ]


def find(store: Store, typed: str) -> SessionResults:
    """Search past sessions for what is typed. With no words, list the latest."""
    given = {name.lower(): value.strip('"') for name, value in _FILTER.findall(typed)}
    words = _FILTER.sub("", typed).lstrip()
    try:
        filters = _filters(given)
        if given.get("session"):
            return SessionResults(words, [_named(given["session"])], [("1 session", "dim")])
    except MemdeckError as error:
        return SessionResults(
            summary=[(error.cause, "warn")], empty_note=Document().say(error.remedy, "dim")
        )
    elsewhere, corrections = 0, list[str]()
    most = 10 * _MOST if filters.all_projects and not words.strip() else _MOST
    if words.strip():
        results = search.search(store, words, filters, limit=40, typing=True)
        hits, total, elsewhere = results.hits, results.total, results.elsewhere
        corrections += results.corrections.values()
    else:
        hits = search.latest(store, filters, limit=most)
        total = len(hits)
    summary = count(total, "session")
    if elsewhere:
        summary += f", {elsewhere:,} in other projects"
    if len(hits) < total:
        summary = f"best {len(hits):,} of {summary}"
    elif len(hits) == most and not words.strip():
        summary = f"latest {summary}"
    if corrections:
        summary += f"; also {', '.join(corrections)}"
    empty_note = Document() if hits else _empty_note(bool(typed.strip()), elsewhere)
    if not hits and (hint := language_hint.for_history(store, words, has_found=False)):
        empty_note.gap().say(hint, "warn")
    line: Line = [(summary, "dim")]
    return SessionResults(words, hits, line, empty_note, filters.all_projects, corrections)


def _named(reference: str) -> Hit:
    """The session that a `session:` filter names."""
    with connection.reading() as db:
        known = sessions.visible(db)
    if not (known or indexing.is_started()):
        raise MemdeckError("Past sessions are not indexed yet", phrase("{index} indexes them."))
    session = sessions.named(known, reference)
    return Hit(session=session, time=session.ended)


def _filters(given: dict[str, str]) -> Filters:
    agent = given.get("agent", "").lower()
    named = (
        [name for name in AGENTS if name.startswith(agent)] if agent not in ("", "any") else [""]
    )
    if not named:
        raise MemdeckError(f"No agent is called {agent}", f"Known: {', '.join(AGENTS)}")
    project = given.get("project", "").lower()
    return Filters(
        all_projects=bool(project),
        folder="" if project in ("all", "any") else project,
        agent=agent if agent in named else named[0],
        since=dates.since(given["since"]) if given.get("since") else 0.0,
        before=dates.since(given["before"]) if given.get("before") else None,
        file=given.get("file", ""),
    )


def _empty_note(asked: bool, elsewhere: int) -> Document:
    if not indexing.is_started():
        document = Document().say("Your agents' past sessions are not indexed yet.", "strong")
        document.say("They are only read, and stay on this machine.", "dim").gap()
        return document.offer(key("index"), "index them")
    document = Document().say(
        "No session matches." if asked else "No session in this project.", "strong"
    )
    others = f" finds {count(elsewhere, 'session')}." if elsewhere else " looks in every project."
    return document.gap().add(("project:all", "hint"), (others, ""))


def message_columns(messages: Iterable[Message] = ()) -> tuple[Column, ...]:
    """The columns of a conversation. The speaker's is wide only if a name in it needs that."""
    names = (SPEAKERS[message.kind][0] for message in messages if message.kind in SPEAKERS)
    return Column("mark", 1), Column("who", max([5, *map(len, names)])), Column("text")


class SessionReader:
    """A conversation as the rows of a list. `runs` has each row's messages.

    Consecutive tool calls are folded into one row, except those that the search matched.
    """

    def __init__(self, conversation: Conversation, words: str) -> None:
        self.conversation = conversation
        self._query = HistoryQuery(words, typing=True)
        hits = set(conversation.hits)
        self.runs: list[list[Message]] = []
        folding = False
        for message in conversation.messages:
            is_turn = message.kind in ("user", "automated", "assistant")
            folds = not is_turn and message.position not in hits
            if folds and folding:
                self.runs[-1].append(message)
            else:
                self.runs.append([message])
            folding = folds
        self.hits = [at for at, run in enumerate(self.runs) if run[0].position in hits]

    @property
    def title(self) -> str:
        session = self.conversation.session
        return (
            f"{session.agent}, {clock.local(session.started)}, {count(session.messages, 'message')}"
        )

    def row_of(self, position: int | None) -> int:
        """The row that holds the message at a position."""
        later = (at for at, run in enumerate(self.runs) if run[-1].position >= (position or 0))
        return next(later, 0)

    def row_quoting(self, quote: str) -> int | None:
        """The row in which the user said these words, if there is one."""
        holding = (
            at
            for at, run in enumerate(self.runs)
            if run[0].kind == "user" and is_in(quote, run[0].content)
        )
        return next(holding, None)

    def position(self, row: int) -> Line:
        """Which hit a row is, or else how many hits there are."""
        if row in self.hits:
            return [(f"hit {self.hits.index(row) + 1} of {len(self.hits)}", "dim")]
        return [(count(len(self.hits), "hit"), "dim")] if self.hits else []

    def next_hit(self, row: int, by: int) -> int:
        """The row of the next hit, or with -1 of the one before. It wraps around."""
        if not self.hits:
            return row
        if by > 0:
            return next((at for at in self.hits if at > row), self.hits[0])
        return next((at for at in reversed(self.hits) if at < row), self.hits[-1])

    def rows(self, positions: Sequence[int], marks: set[int]) -> list[Row]:
        return [
            [[("✓" if at in marks else "", "good")], *self._row(self.runs[at])] for at in positions
        ]

    def _row(self, run: list[Message]) -> Row:
        first = run[0]
        if len(run) > 1:
            failed = sum(message.outcome == "failed" for message in run)
            calls = count(sum(message.is_call for message in run), "tool call")
            return [
                [],
                [
                    ("▸", "dim"),
                    (f" {calls}", "dim"),
                    (f", {failed} failed" if failed else "", "bad"),
                ],
            ]
        who, role = SPEAKERS.get(
            first.kind, ("tool", "bad" if first.outcome == "failed" else "dim")
        )
        text = _around_match(self._query, first.content, 400, 20)
        if first.taken_back:
            text = f"{search.TAKEN_BACK} {text}"
        return [
            [(who, role)],
            marked(self._query, [(" ".join(text.split()), "dim" if first.is_call else "")]),
        ]

    def reading(self, row: int, *, whole: bool = False) -> Reading:
        """A row's messages to read, by themselves or in their place in the whole session."""
        run = self.runs[row]
        chosen = {message.position for message in run}
        if whole:
            return Reading(self.conversation.messages, chosen, self._query, self.title)
        return Reading(run, chosen, self._query, clock.local(run[0].time, "%d %b %Y %H:%M"))

    def text(self, rows: Sequence[int]) -> str:
        return "\n".join(message.content for row in rows for message in self.runs[row])


def _around_match(query: HistoryQuery, text: str, size: int, lead: int) -> str:
    """Cut a text to `size` characters, starting about `lead` before the first match."""
    spans = query.spans(text)
    start = max(0, spans[0][0] - lead) if spans else 0
    start = text.rfind(" ", max(0, start - 12), start) + 1 or start
    before = "…" if start else ""
    after = "…" if len(text) > start + size else ""
    return before + text[start : start + size] + after


def open_hit(hit: Hit, words: str) -> SessionReader:
    """Read the session of a hit, with the matches of `words` marked."""
    return SessionReader(search.read(None, hit.reference, words, typing=True), words)


def read_again(reader: SessionReader, words: str) -> SessionReader:
    """Read a session as it is now."""
    reference = reader.conversation.session.reference
    return SessionReader(search.read(None, reference, words, typing=True), words)


def forget_preview(hit: Hit) -> Document:
    """The warning that is shown before a session is erased."""
    from memdeck.curate.forgetting_sessions import UNTOUCHED

    document = Document("Forget this session").say(hit.session.title, "strong").gap()
    document.say(
        "It is erased from memdeck for good: no index, import or undo brings it back.", "warn"
    )
    return document.say(UNTOUCHED, "dim")
