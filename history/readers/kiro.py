"""Kiro's three stores: the CLI's log, the editor's log, and the CLI's older database."""

from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, listed, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document, Lines
from memdeck.history.readers.base.exit_codes import ExitReport, last_line, structured
from memdeck.history.readers.base.files import sidecar
from memdeck.history.readers.base.sqlite import Row, SqliteFile, Tables
from memdeck.history.readers.base.streamed import StreamedText, read_streamed
from memdeck.history.readers.base.values import decode
from memdeck.history.sources.transcript import ASSISTANT, USER, Kind

_EXIT = ExitReport(last_line("Exit Code: %d"))
_SPEAKERS: dict[str, Kind] = {"Prompt": USER, "AssistantMessage": ASSISTANT}


def _read_cli(log: Log, path: Path) -> None:
    about = sidecar(path.with_suffix(".json"))
    log.describe(cwd=about.get("cwd"))
    log.title(about.get("title"))
    read_streamed(log, path, _cli_record)


def _cli_record(pieces: StreamedText, log: Log, record: dict[str, Any]) -> None:
    if moment := dig(record, "data.meta.timestamp"):
        log.at(moment)
    kind = _SPEAKERS.get(record["kind"])
    for block in listed(record, "data.content"):
        data = block.get("data")
        if block["kind"] == "text" and kind:
            key = dig(record, "data.message_id") or object()
            pieces.add(kind, string(block, "data"), key)
            continue
        pieces.flush()
        if block["kind"] == "toolUse":
            log.call(data.get("toolUseId"), data.get("name"), data.get("input"))
        elif block["kind"] == "toolResult":
            _result(log, data.get("toolUseId"), data)


def _result(log: Log, call_id: object, result: dict[str, Any]) -> None:
    values = [p.get("data") or p.get("Json") or p.get("Text") for p in listed(result, "content")]
    parts = [structured(value) for value in values]
    code = next((code for _, code in parts if code is not None), None)
    log.result(
        call_id, [text for text, _ in parts], result.get("status") in ("error", "Error"), code
    )


def _begin_editor(log: Log, path: Path) -> None:
    about = sidecar(path.with_name("session.json"))
    log.describe(id=path.parent.name, cwd=dig(about, "workspacePaths.0"))
    log.title(about.get("title"))


def _editor_record(log: Log, record: dict[str, Any]) -> None:
    log.at(record.get("timestamp"))
    payload = record.get("payload") or {"type": record["role"], "content": record["content"]}
    match payload["type"]:
        case "user":
            log.user(payload.get("content"))
        case "assistant" if payload.get("operationType") != "Reasoning":
            log.assistant(payload.get("content"))
        case "tool_call":
            log.call(payload.get("toolCallId"), payload.get("toolName"), payload.get("args"))
        case "tool_result":
            failed = payload.get("success") is False
            log.result(payload.get("toolCallId"), payload.get("content"), failed)


def _listing(db: Tables) -> list[Row]:
    if not db.has("conversations_v2"):
        return []
    columns = "conversation_id AS id, key, updated_at, octet_length(value) AS bytes"
    return db.rows(f"SELECT {columns} FROM conversations_v2")


def _read_rows(log: Log, db: Tables, row: Row) -> None:
    sql = "SELECT value FROM conversations_v2 WHERE conversation_id = ? AND key = ?"
    history = listed(decode(db.rows(sql, row["id"], row["key"])[0]["value"]), "history")
    log.describe(cwd=dig(history, "0.user.env_context.env_state.current_working_directory"))
    log.describe(cwd=row["key"])
    log.each(history, _turn)


def _turn(log: Log, turn: dict[str, Any]) -> None:
    if moment := dig(turn, "user.timestamp"):
        log.at(moment)
    for result in listed(turn, "user.content.ToolUseResults.tool_use_results"):
        _result(log, result.get("tool_use_id"), result)
    log.user(dig(turn, "user.content.Prompt.prompt"))
    log.assistant(string(turn, "assistant.Response.content", "assistant.ToolUse.content"))
    for call in listed(turn, "assistant.ToolUse.tool_uses"):
        log.call(call.get("id"), call.get("name"), call.get("args"))


CLI = Document(_read_cli, _EXIT)
EDITOR = Lines(_editor_record, _begin_editor, _EXIT)
DATABASE = SqliteFile(_listing, _read_rows)
