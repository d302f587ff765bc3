"""Grok Build's stream of updates, and the database of the unrelated grok-dev."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from memdeck.agents.base.payload import dig, listed, mapping, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document
from memdeck.history.readers.base.files import records, sidecar
from memdeck.history.readers.base.sqlite import Row, SqliteFile, Tables
from memdeck.history.readers.base.streamed import StreamedText, read_streamed
from memdeck.history.readers.base.values import decode, text_of
from memdeck.history.sources.transcript import ASSISTANT, THINKING, USER, Kind

from . import chat
from .base import blocks

_CHUNKS: dict[str, Kind] = {
    "user_message_chunk": USER,
    "agent_message_chunk": ASSISTANT,
    "agent_thought_chunk": THINKING,
}


def _read_updates(log: Log, path: Path) -> None:
    about = sidecar(path.with_name("summary.json"))
    log.describe(id=string(about, "info.id") or path.parent.name, start=about.get("created_at"))
    log.describe(cwd=string(about, "info.cwd") or unquote(path.parents[1].name))
    log.describe(parent=about.get("parent_session_id"))
    log.title(string(about, "generated_title", "session_summary"))
    log.memo.update(calls={}, results={})
    if (history := path.with_name("chat_history.jsonl")).is_file():
        log.each(records(log, history), _note_calls)
    read_streamed(log, path, _update)
    log.each(list(log.memo["calls"]), _add_call)


def _note_calls(log: Log, message: dict[str, Any]) -> None:
    """Remember a message's calls and results. The stream only says where each belongs."""
    log.memo["calls"] |= {call["id"]: call for call in listed(message, "tool_calls")}
    if message["type"] == "tool_result":
        log.memo["results"][message["tool_call_id"]] = message.get("content")


def _update(pieces: StreamedText, log: Log, record: dict[str, Any]) -> None:
    update = record["params"]["update"]
    meta = mapping(record, "params._meta") | mapping(update, "_meta")
    log.at(record.get("timestamp"))
    if kind := _CHUNKS.get(update["sessionUpdate"]):
        key = meta.get("promptIndex" if kind == USER else "promptId")
        pieces.add(kind, text_of(update.get("content")), key)
    elif update.get("toolCallId") in log.memo["calls"]:
        pieces.flush()
        _add_call(log, update["toolCallId"])


def _add_call(log: Log, call_id: str) -> None:
    chat.tool_call(log, log.memo["calls"].pop(call_id))
    if call_id in log.memo["results"]:
        log.result(call_id, log.memo["results"][call_id])


def _listing(db: Tables) -> list[Row]:
    return db.sessions("sessions", db.totals("messages", "message_json"))


def _read_rows(log: Log, db: Tables, row: Row) -> None:
    log.describe(cwd=row.get("cwd_last"))
    log.title(row.get("title"))
    log.each(db.of("messages", row["id"], "seq"), _row)


def _row(log: Log, row: Row) -> None:
    log.at(row.get("created_at"))
    blocks.message(log, row["role"], dig(decode(row["message_json"]), "content"))


UPDATES = Document(_read_updates)
DATABASE = SqliteFile(_listing, _read_rows)
