"""The threads that Amp kept on disk until March 2026."""

from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document
from memdeck.history.readers.base.exit_codes import structured
from memdeck.history.readers.base.files import document

from .base import blocks


def _read(log: Log, path: Path) -> None:
    thread = document(path)
    log.describe(id=thread.get("id"), start=thread.get("created"))
    log.describe(cwd=dig(thread, "env.initial.trees.0.uri"), parent=thread.get("mainThreadID"))
    log.title(thread.get("title"))
    log.each(thread["messages"], _message)


def _message(log: Log, message: dict[str, Any]) -> None:
    if moment := dig(message, "meta.sentAt") or dig(message, "usage.timestamp"):
        log.at(moment)
    others = []
    for block in message["content"]:
        match block:
            case {"type": "tool_result", "toolUseID": call_id, "run": dict(run)}:
                result = run.get("result") or run.get("error")
                output, code = structured(string(result, "content", "diff", "message") or result)
                log.result(call_id, output, _failure(run.get("status")), code)
            case _:
                others.append(block)
    blocks.message(log, message["role"], others)


def _failure(status: object) -> bool | str:
    """Whether a run failed. One that was cancelled, rejected or left running counts as stopped."""
    return status == "error" if status in ("done", "error") else "cancelled"


DOCUMENT = Document(_read)
