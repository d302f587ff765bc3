"""The session that a reader writes into: it joins calls with results and numbers the events."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from memdeck.history.db.places import is_excluded
from memdeck.history.sources.transcript import (
    ASSISTANT,
    AUTOMATED,
    COMMAND,
    SUMMARY,
    THINKING,
    TOOL,
    USER,
    Call,
    Cursor,
    Event,
    Kind,
    Problem,
    TranscriptSession,
)
from memdeck.store.paths import home
from memdeck.store.project.excluded_calls import ExcludedFolders
from memdeck.store.project.settings import Settings
from memdeck.text.markers import without_injections
from memdeck.text.speech import answers, refusals, speaker
from memdeck.text.speech.speaker import typed, without_additions

from . import tool_calls
from .exit_codes import ExitRule
from .turns import Turns
from .values import MALFORMED, parts_of, plain_path, seconds, text_of, unpacked

MOST_UNANSWERED = 64
FOLDER_PIN = "folder"
_CALL = "call "
_WAS_EXCLUDED = "was excluded"
DECLINED = "declined"
# How agents mark a call that the user or the client stopped: by its status, or in its result.
_STOPPED = (DECLINED, "cancelled", "canceled", "CANCELED")
_STOPPED_STARTS = ("<tool_use_error>", "Tool execution aborted")


class Log:
    """One session as it is being read.

    A file that grows is read in several passes. What a later pass needs of an earlier one is
    rebuilt by reading the pinned lines again, so a reader pins each line that it remembers.
    """

    def __init__(self, agent: str, session_id: str, exit_rule: ExitRule | None = None) -> None:
        self.session = TranscriptSession(agent, session_id)
        self.events: list[Event] = []
        self.position = 0
        self.unread = 0
        self.problem: Problem | None = None
        self.path: Path | None = None
        """The file, if it holds this session alone."""
        self.line = 0
        """The offset of the line being read."""
        self.pins: dict[str, tuple[int, ...]] = {}
        self.memo: dict[str, Any] = {}
        """The reader's own notes."""
        self.unanswered: dict[str, Event] = {}
        self.time = 0.0
        self.moved = False
        """Whether other exclusions could change its events: it changed folder, or lost a call."""
        self.scripted = False
        """Whether a program, not a person, gives the prompts that follow."""
        self.is_in_virtual_machine = False
        """Whether its records name that machine's folders, which stand for the session's own."""
        self.turns = Turns()
        self.is_taken_back = False
        """Whether the events that follow were taken back, for a reader that knows it beforehand."""
        self._questions: dict[str, object] = {}
        self._title_is_a_prompt = False
        self._cwd = ""
        self._excluded = False
        self._excluded_folders: ExcludedFolders | None = None
        self._verdicts: dict[str, bool] = {}
        self._exit_rule = exit_rule
        self._title_rank = 0
        self._nameless = (0, 0)

    def pin(self, key: str) -> None:
        """Have the present line read again on the next pass.

        A later pin of the same key replaces it.
        """
        self.pins[key] = (self.line,)

    def resume(self, cursor: Cursor) -> None:
        """Go on from an earlier pass, dropping the events that its pinned lines have repeated."""
        pins = dict(cursor.lines)
        self.events, self.unread, self.position, self.pins = [], 0, cursor.position, pins
        self.turns = Turns(cursor.last_record)
        self.unanswered = {k: call for k, call in self.unanswered.items() if _CALL + k in pins}

    def describe(
        self, *, id: object = None, cwd: object = None, parent: object = None, start: object = None
    ) -> None:
        """Record what is known of the session. The first value given for a field stands."""
        if self.position:
            id = None  # events have gone out under the file's name
        for name, value in (("id", id), ("cwd", cwd), ("parent", parent)):
            if value and isinstance(value, str) and name not in self.pins:
                setattr(self.session, name, plain_path(value))
                self.pin(name)
        if not self.session.start and (moment := seconds(start)):
            self.session.start = moment
            self.pin("start")

    def move(self, cwd: object) -> None:
        """Set the folder of the records that follow. Nothing is kept of an excluded one.

        Nor is a call that ends there, or any later title or summary, which may retell it.
        """
        if not (cwd and isinstance(cwd, str)):
            return
        if self._cwd and FOLDER_PIN not in self.pins:
            # The folder is an earlier part's, which is read again until no open call needs it.
            if not self.unanswered:
                self.pin(FOLDER_PIN)
        elif cwd != self._cwd:
            self.pin(FOLDER_PIN)
        if cwd == self._cwd:
            return
        self.moved |= bool(self._cwd) or self.session.cwd not in ("", cwd)
        self._cwd = cwd
        if cwd not in self._verdicts:
            self._verdicts[cwd] = is_excluded(plain_path(cwd), Settings(home()))
        if self._verdicts[cwd] != self._excluded:
            self._excluded = not self._excluded
            self.pins.setdefault(_WAS_EXCLUDED, (self.line,))
            for call_id in list(self.unanswered):
                self.forget(call_id)

    def title(self, title: object, rank: int = 0) -> None:
        """Name the session. The latest title of the highest rank stands."""
        if _WAS_EXCLUDED in self.pins:
            return
        if isinstance(title, str) and rank >= self._title_rank and (title := typed(title)):
            self.session.title, self._title_rank, self._title_is_a_prompt = title, rank, False
            self.pin("title")

    def at(self, moment: object) -> None:
        """Set the time of the events that follow."""
        self.time = seconds(moment)
        if not self.session.start:
            self.describe(start=self.time)

    def link(self, record: object, parent: object, role: object) -> None:
        """Place a record, before it is read, in a file whose records name the one that they follow.

        A prompt, which has the role `user`, takes back the turns that do not lead to its parent. A
        reply is always in the present turn. A parent of None is the session's start.
        """
        turns = self.turns
        if not isinstance(record, str) or turns.is_known(record):
            return
        turn = turns.path[-1]
        if role != "assistant" and isinstance(parent, str):
            turn = turns.of(parent)
        elif role == "user" and parent is None:
            turn = turns.before_all()
        if role == "user":
            self.go_back(turn)
            turn = turns.begin(self.position)
        turns.note(record, turn)

    def go_back(self, turn: int) -> None:
        """Go on from an earlier turn. Those after it are marked as taken back."""
        if turn != self.turns.path[-1]:
            self.settle()
            self.turns.go_back(turn, self.position, self.events)

    def user(self, content: object, *, mid_turn: bool = False) -> None:
        """Add a message in the user's role, as theirs where nothing shows that it is not."""
        self._prompt(content, mid_turn, is_automated=self.scripted or bool(self.session.parent))

    def automated(self, content: object, *, mid_turn: bool = False) -> None:
        """Add a message in the user's role that the transcript says is not theirs."""
        self._prompt(content, mid_turn, is_automated=True)

    def refused(self, tool: str, reason: str) -> None:
        """Add what the user typed while refusing a call. Even a subagent's are put to them."""
        if reason := without_additions(reason).strip():
            self._add(Event(AUTOMATED if self.scripted else USER, reason, self.time, 0, tool=tool))

    def assistant(self, content: object) -> None:
        self.say(ASSISTANT, content)

    def thinking(self, content: object) -> None:
        self.say(THINKING, content)

    def summary(self, content: object) -> None:
        self.say(SUMMARY, content)

    def say(self, kind: Kind, content: object) -> None:
        """Add text of a kind that needs no check of who wrote it, such as a reply or a summary."""
        if kind == SUMMARY and _WAS_EXCLUDED in self.pins:
            return
        if text := without_injections(text_of(content)).strip():
            self._add(Event(kind, text, self.time, 0))

    def call(self, call_id: object, name: object, given: object) -> str:
        """Open a call, which becomes an event with its result. Returns its id."""
        key = str(call_id) if call_id else self._new_id()
        if self._excluded or not isinstance(name, str) or tool_calls.is_own(name, given):
            return key
        folder = self.session.cwd if self.is_in_virtual_machine else self._folder
        text, call = tool_calls.describe(key, name, given, folder)
        if self._reaches_excluded(given, text, call):
            self.moved = True  # so it is read again if the exclusions change
            return key
        call.answered = False
        if answers.asks(name):
            self._questions[key] = unpacked(given)
        self.unanswered[key] = Event(TOOL, without_injections(text), self.time, 0, call)
        # A later pass must judge the call from this folder, even if the session has moved on.
        self.pins[_CALL + key] = (*self.pins.get(FOLDER_PIN, ()), self.line)
        if len(self.unanswered) > MOST_UNANSWERED:
            self.abandon(next(iter(self.unanswered)))
        return key

    def pending(self, call_id: object) -> Call | None:
        """The open call with this id, or None."""
        event = self.unanswered.get(str(call_id))
        return event.call if event else None

    def progress(self, call_id: str, output: str = "") -> None:
        """Add to the output of a call that is still running."""
        if call := self.pending(call_id):
            call.output += output
            call.answered = True
            self.pins[_CALL + call_id] += (self.line,)

    def result(
        self,
        call_id: object,
        content: object,
        failed: object = False,
        exit_code: object = None,
        details: object = None,
    ) -> None:
        """Close a call. A result whose call is unknown may be memdeck's own, and is dropped.

        `failed` may be the call's status. A command that was stopped neither fails nor passes,
        nor does any call that was refused. `details` is the result as data, if that is recorded.
        """
        asked = self._questions.get(str(call_id))
        event = self.forget(call_id)
        if not (event and (call := event.call)):
            return
        whole = call.output + text_of(content)
        if not exit_code and refusals.is_denial(whole, failed=bool(failed)):
            whole, failed = "", DECLINED
        output, code = without_additions(whole), None
        if call.kind == COMMAND and self._exit_rule:
            output, code = self._exit_rule(output, bool(failed))
        if type(exit_code) is int:
            code = exit_code
        if code is not None and not 0 <= code < 2**32:
            code = None
        call.output = output.strip("\r\n")
        call.exit_code = code if call.kind == COMMAND else None
        call.failed = bool(failed or code)
        is_refused = failed == DECLINED or refusals.is_refusal(
            call.name, output, failed=bool(failed and not code)
        )
        is_stopped = failed in _STOPPED or (
            failed and not code and output.startswith(_STOPPED_STARTS)
        )
        if is_refused or (is_stopped and call.kind == COMMAND):
            call.failed, call.exit_code = False, None
        call.answered, call.refused = not is_refused, is_refused
        self._add(event)
        if is_refused:
            self.refused(call.name, refusals.reason(output))
        elif asked and not failed:
            self._answered(call.name, answers.answered(asked, details or output))

    def did(
        self,
        name: str,
        given: object,
        output: object = "",
        failed: object = False,
        exit_code: object = None,
    ) -> None:
        """Add a call that is recorded in one piece with its result, and has no id."""
        self.result(self.call(None, name, given), output, failed, exit_code)

    def ran(self, command: object, output: object = "", exit_code: object = None) -> None:
        """Add a command that the user ran, whose output holds no report of its exit code."""
        rule, self._exit_rule = self._exit_rule, None
        self.did("shell", {"command": command}, output, exit_code=exit_code)
        self._exit_rule = rule

    def abandon(self, call_id: str) -> None:
        """Add a call for which no result will come."""
        if (event := self.forget(call_id)) and (call := event.call):
            call.output = without_additions(call.output).strip("\r\n")
            self._add(event)

    def settle(self) -> None:
        """Give up on every open call, as its turn is over."""
        for call_id in list(self.unanswered):
            self.abandon(call_id)

    def forget(self, call_id: object) -> Event | None:
        """Drop an open call."""
        self.pins.pop(f"{_CALL}{call_id}", None)
        self._questions.pop(str(call_id), None)
        return self.unanswered.pop(str(call_id), None)

    def each(self, records: Iterable[Any], read: Callable[["Log", Any], None]) -> None:
        """Read records, counting those of the wrong shape."""
        for record in records:
            try:
                read(self, record)
            except MALFORMED:
                self.unread += 1

    def _prompt(self, content: object, mid_turn: bool, *, is_automated: bool) -> None:
        said: dict[Kind, list[str]] = {AUTOMATED: [], USER: []}
        for part in parts_of(content):
            for who, text in speaker.attribute(text_of(part)):
                if who != speaker.NOTICE:
                    is_users = who == speaker.USER and not is_automated
                    said[USER if is_users else AUTOMATED].append(text)
        for kind, texts in said.items():
            if text := "\n".join(filter(None, texts)):
                if not mid_turn:
                    self.settle()
                self._add(Event(kind, text, self.time, 0))
                self._title_by_prompt(kind, text)

    def _title_by_prompt(self, kind: Kind, text: str) -> None:
        """Name a scripted run after its first prompt, until a person takes the session up."""
        if kind == USER and self._title_is_a_prompt:
            self.session.title, self._title_is_a_prompt = "", False
            self.pin("title")
        elif self.scripted and self.position == 1 and not self.session.title:
            self.title(text.partition("\n")[0])
            self._title_is_a_prompt = True

    def _answered(self, tool: str, pairs: list[tuple[str, str]]) -> None:
        for question, answer in pairs:
            self._add(Event(ASSISTANT, without_injections(question), self.time, 0, tool=tool))
            self._add(Event(AUTOMATED if self.scripted else USER, answer, self.time, 0))

    @property
    def _folder(self) -> str:
        """The folder that the session is in by now."""
        return plain_path(self._cwd) if self._cwd else self.session.cwd

    def _reaches_excluded(self, given: object, text: str, call: Call) -> bool:
        if self._excluded_folders is None:
            self._excluded_folders = ExcludedFolders(Settings(home()))
        if not self._excluded_folders:
            return False
        command = text if call.kind == COMMAND else ""
        return self._excluded_folders.are_reached(
            self._folder, unpacked(given), command, call.paths
        )

    def _add(self, event: Event) -> None:
        if self._excluded:
            return
        event.position, event.taken_back = self.position, self.is_taken_back
        self.position += 1
        self.events.append(event)

    def _new_id(self) -> str:
        """An id that is the same whenever this line is read."""
        line, count = self._nameless
        self._nameless = (self.line, count + 1 if line == self.line else 1)
        return "@{}.{}".format(*self._nameless)
