"""The wire logs of Kimi Code and of the older Kimi CLI."""

from hashlib import md5
from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, listed, mapping, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document
from memdeck.history.readers.base.exit_codes import ExitReport, last_line
from memdeck.history.readers.base.files import sidecar
from memdeck.history.readers.base.streamed import StreamedText, read_streamed
from memdeck.history.sources.transcript import ASSISTANT, THINKING

from . import chat

_EXIT = ExitReport(last_line("Command failed with exit code: %d"), flagged=True)


def _read_code(log: Log, path: Path) -> None:
    session, agent = path.parents[2], path.parent.name
    about = sidecar(session / "state.json")
    log.describe(cwd=about.get("workDir"))
    if agent == "main":
        log.describe(id=session.name)
        log.title(about.get("title"))
    else:
        log.describe(id=f"{session.name}-{agent}", parent=session.name)
    read_streamed(log, path, _code_record)


def _code_record(pieces: StreamedText, log: Log, record: dict[str, Any]) -> None:
    log.at(record.get("time"))
    if dig(record, "event.type") == "content.part":
        _piece(pieces, record["event"]["part"])
        return
    pieces.flush()
    match record["type"], mapping(record, "event"):
        case "context.append_message", _ if dig(record, "message.role") == "user":
            if dig(record, "message.origin.kind") in ("user", None):
                log.user(dig(record, "message.content"))
        case "context.apply_compaction", _:
            log.summary(record.get("summary"))
        case _, {"type": "tool.call"} as call:
            log.call(call.get("toolCallId"), call.get("name"), call.get("args"))
        case _, {"type": "tool.result", "result": dict(result)} as answer:
            log.result(answer.get("toolCallId"), result.get("output"), result.get("isError"))


def _piece(pieces: StreamedText, part: dict[str, Any]) -> None:
    if part["type"] in ("text", "think"):
        pieces.add(ASSISTANT if part["type"] == "text" else THINKING, string(part, "text", "think"))


def _read_cli(log: Log, path: Path) -> None:
    log.describe(id=path.parent.name)
    for entry in listed(sidecar(path.parent / "../../../kimi.json"), "work_dirs"):
        folder = string(entry, "path")
        if md5(folder.encode(), usedforsecurity=False).hexdigest() == path.parents[1].name:
            log.describe(cwd=folder)
    read_streamed(log, path, _cli_record)


def _cli_record(pieces: StreamedText, log: Log, record: dict[str, Any]) -> None:
    log.at(record.get("timestamp"))
    kind, payload = dig(record, "message.type"), dig(record, "message.payload")
    if kind == "ContentPart":
        _piece(pieces, payload)
        return
    pieces.flush()
    if kind == "TurnBegin":
        log.user(payload["user_input"])
    elif kind == "ToolCall":
        chat.tool_call(log, payload)
    elif kind == "ToolResult":
        result = payload["return_value"]
        output = [result.get("output"), result.get("message") if result.get("is_error") else ""]
        log.result(payload.get("tool_call_id"), output, result.get("is_error"))
    elif kind is None and record.get("type") != "metadata":
        log.unread += 1


CODE = Document(_read_code, _EXIT)
CLI = Document(_read_cli, _EXIT)
