"""Claude Code's transcripts, and those of the agents built on it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from memdeck.agents.base.payload import string
from memdeck.history.readers.base.builder import DECLINED, Log
from memdeck.history.readers.base.drivers import Document, Lines
from memdeck.history.readers.base.exit_codes import ExitReport, first_line
from memdeck.history.readers.base.files import opened, records, sidecar
from memdeck.history.readers.base.values import decoder, text_of
from memdeck.history.sources.transcript import ASSISTANT, THINKING, Event
from memdeck.text.speech.speaker import inside, is_scripted

from . import claude_queue
from .base import blocks

EXIT = ExitReport(
    first_line("Exit code %d"), flagged=True, unfinished=("Command running in background with ID",)
)
_UUID = re.compile(rb'"uuid": ?"([\w-]{1,64})"')
_LONGEST_PIECE = 1 << 24  # bytes of one line
_SAVED_OUTPUT = re.compile(r"<persisted-output>\n.*[/\\]tool-results[/\\]([\w-]{1,200}\.txt)\n")
_TITLE_RANKS = {"ai-title": 1, "custom-title": 2}


class _Block(TypedDict, total=False):
    """The fields of a content block that are read. Images and signatures stay undecoded."""

    type: str
    text: Any
    thinking: Any
    id: Any
    name: Any
    input: Any
    tool_use_id: Any
    content: Any
    is_error: Any


class _Message(msgspec.Struct, gc=False):
    content: str | list[_Block] | None = None


class _Attachment(msgspec.Struct, rename="camel", gc=False):
    type: Any = None
    command_mode: Any = None
    prompt: Any = None
    origin: Any = None
    is_meta: Any = False


class _Result(TypedDict, total=False):
    """Of a tool's result as data, only the user's answers are decoded."""

    answers: Any
    annotations: Any


class _Record(msgspec.Struct, rename="camel", gc=False):
    type: str
    message: _Message | str | None = None
    attachment: _Attachment | None = None
    uuid: Any = None
    parent_uuid: Any = msgspec.UNSET
    prompt_id: Any = None
    turn_prompt_id: Any = None
    forked_from: Any = None
    timestamp: Any = None
    cwd: Any = None
    session_id: Any = None
    version: Any = None
    entrypoint: Any = None
    origin: Any = None
    prompt_source: Any = None
    operation: Any = None
    content: Any = None
    is_meta: Any = False
    is_sidechain: Any = False
    is_compact_summary: Any = False
    is_api_error_message: Any = False
    tool_denial_kind: Any = None
    tool_use_result: _Result | list[msgspec.Raw] | str | float | bool | None = None
    summary: Any = None
    leaf_uuid: Any = None
    ai_title: Any = None
    custom_title: Any = None


_decode_record = decoder(_Record)


def _read(log: Log, record: _Record) -> None:
    log.move(record.cwd)
    if record.uuid and record.parent_uuid is not msgspec.UNSET and not record.is_sidechain:
        log.link(record.uuid, record.parent_uuid, _role(record))
    if record.entrypoint:  # each record says, since a session can be resumed in another way
        log.scripted = is_scripted(record.entrypoint)
    if record.type in ("user", "assistant"):
        _message(log, record)
    elif (queued := record.attachment) and queued.type == "queued_command":
        _queued(log, queued, record.timestamp)
    elif record.type == "queue-operation":
        claude_queue.operate(log, record.operation, record.content, record.timestamp)
    elif record.type in _TITLE_RANKS:
        log.title(record.custom_title or record.ai_title, _TITLE_RANKS[record.type])
    elif record.type == "summary" and _is_own_summary(log, record.leaf_uuid):
        log.title(record.summary)


def _role(record: _Record) -> str:
    """`user` for a record that begins a turn, and `assistant` for one that cannot leave its own."""
    if record.type == "assistant" or record.is_compact_summary:
        return "assistant"
    if record.type != "user" or record.is_meta or not isinstance(record.message, _Message):
        return ""
    content = record.message.content
    is_result = isinstance(content, list) and any("tool_use_id" in block for block in content)
    return "assistant" if is_result else "user"


def _is_copy(log: Log, record: _Record) -> bool:
    """Whether a session's first message shows that it was written in another session."""
    is_renumbered = record.turn_prompt_id not in (None, record.prompt_id)
    is_anothers = isinstance(record.session_id, str) and record.session_id != log.session.id
    return bool(record.forked_from or is_renumbered or is_anothers)


def _is_own_summary(log: Log, leaf: object) -> bool:
    """Whether a summary's last message is in this file, which also gets other sessions'."""
    if not (isinstance(leaf, str) and log.path):
        return "start" in log.pins
    if "uuids" not in log.memo:  # from the whole file, of which this pass may read only the end
        with opened(log.path) as file:
            pieces = iter(lambda: file.readline(_LONGEST_PIECE), b"")
            log.memo["uuids"] = {found for piece in pieces for found in _UUID.findall(piece)}
    return leaf.encode(errors="replace") in log.memo["uuids"]


def _queued(log: Log, queued: _Attachment, moment: object) -> None:
    """Add a message that arrived during a turn."""
    if queued.command_mode in ("prompt", None) and not claude_queue.was_added(log, queued.prompt):
        log.at(moment)
        add = log.user if _is_human(queued.origin) and not queued.is_meta else log.automated
        add(queued.prompt, mid_turn=True)


def _message(log: Log, record: _Record) -> None:
    session = log.session
    if not (session.cwd and session.start):
        is_subagent = session.id.startswith("agent-")
        log.describe(cwd=record.cwd, parent=record.session_id if is_subagent else None)
        session.is_fork = not is_subagent and _is_copy(log, record)
    log.at(record.timestamp)
    claude_queue.note_version(log, record.version)
    is_automated = record.prompt_source == "system" or not _is_human(record.origin)
    if (record.is_meta and not is_automated) or record.is_api_error_message:
        return
    if isinstance(record.message, str):
        raise TypeError("only a notice has text for its message")
    content = record.message and record.message.content
    if isinstance(content, list) and record.type == "user":
        for block in content:
            _restore_output(log, block)
    if record.tool_denial_kind and isinstance(content, list):
        for block in content:
            log.result(block.get("tool_use_id"), block.get("content"), DECLINED)
    elif _has_answers(record) and isinstance(content, list):
        for block in content:
            log.result(
                block.get("tool_use_id"), block.get("content"), details=record.tool_use_result
            )
    if record.is_compact_summary:
        log.summary(_summary(text_of(content)))
    elif record.type == "assistant":
        blocks.message(log, "assistant", content)
    elif isinstance(content, str) and content.startswith("<bash-input>"):
        log.call("typed", "Bash", {"command": inside(content, "bash-input")})
    elif isinstance(content, str) and content.startswith("<bash-stdout>"):
        streams = (inside(content, tag) for tag in ("bash-stdout", "bash-stderr"))
        log.progress("typed", "\n".join(filter(None, streams)))
        log.abandon("typed")  # which leaves the exit code unknown
    elif not _is_prompt(log, record, content):
        blocks.message(log, "tool", content)
    else:
        blocks.message(log, "automated" if is_automated else "user", content)


def _restore_output(log: Log, block: _Block) -> None:
    """Put back a long output, of which the transcript has only the start and a file's name."""
    output = block.get("content")
    if not (isinstance(output, str) and log.path and (saved := _SAVED_OUTPUT.match(output))):
        return
    folder = log.path.with_suffix("")
    if log.session.parent:  # a subagent uses its parent's folder, however deep its own file lies
        folder = next((up.parent for up in log.path.parents if up.name == "subagents"), folder)
    path = folder / "tool-results" / saved[1]
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LONGEST_PIECE:
            block["content"] = path.read_text(encoding="utf-8", errors="replace")


def _has_answers(record: _Record) -> bool:
    details = record.tool_use_result
    return isinstance(details, dict) and bool(details.get("answers"))


def _is_prompt(log: Log, record: _Record, content: object) -> bool:
    if not record.is_sidechain:
        return string(record.origin, "kind") != "task-notification"
    # Inside its parent's file, a subagent's brief repeats the input of the call that started it.
    return bool(log.session.parent) and text_of(content) != "Warmup"


def _is_human(origin: object) -> bool:
    return origin is None or string(origin, "kind") in ("human", "")


def _summary(text: str) -> str:
    """A compaction summary without the client's sentences around it."""
    if text.startswith("This session is being continued"):
        text = text.partition("\n")[2].lstrip().removeprefix("Summary:") or text
    for closing in ("\nIf you need specific details from before", "\nPlease continue the conver"):
        text = text.partition(closing)[0]
    return text


def _begin(log: Log, path: Path) -> None:
    """Name a subagent by the description that is kept beside its transcript."""
    if path.name.startswith("agent-"):
        log.title(sidecar(path.with_suffix(".meta.json")).get("description"))


def _begin_cowork(log: Log, path: Path) -> None:
    """Take the user's folder from a file above, as the records name one in a virtual machine."""
    log.is_in_virtual_machine = True
    for folder in path.parents:
        if folder.name.startswith("local_"):
            about = sidecar(folder.with_name(f"{folder.name}.json"))
            log.describe(cwd=string(about, "userSelectedFolders.0"))
            log.title(about.get("title"), rank=3)


def _read_snapshots(log: Log, path: Path) -> None:
    """Read a file in which a reply is written again each time it grows. The last copy is kept."""
    log.each(records(log, path, _decode_record), _read)
    log.settle()
    kept: list[Event] = []
    calls = set()
    for event in log.events:
        if event.call:
            if event.call.id in calls:
                continue
            calls.add(event.call.id)
        for back in range(len(kept) - 1, -1, -1):
            if kept[back].kind not in (ASSISTANT, THINKING):
                break
            if kept[back].kind == event.kind and event.text.startswith(kept[back].text):
                kept[back].text = event.text
                event.text = ""
                break
        if event.text or event.call:
            event.position = len(kept)
            kept.append(event)
    log.events = kept


LINES = Lines(_read, _begin, EXIT, _decode_record)
COWORK = Lines(_read, _begin_cowork, EXIT, _decode_record)
SNAPSHOTS = Document(_read_snapshots, EXIT)
