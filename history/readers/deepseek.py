"""DeepSeek Harness's event log."""

from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, listed, mapping, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document
from memdeck.history.readers.base.streamed import StreamedText, read_streamed
from memdeck.history.sources.transcript import ASSISTANT

from .base import blocks


def _read(log: Log, path: Path) -> None:
    log.describe(id=path.parent.name)
    read_streamed(log, path, _record)


def _record(pieces: StreamedText, log: Log, record: dict[str, Any]) -> None:
    """Add a record. The streamed pieces of a reply count only if the whole of it never comes."""
    data = mapping(record, "data")
    log.at(record.get("time") or record.get("time0") or record.get("createdAt"))
    match record["type"]:
        case "session":
            log.describe(cwd=record.get("cwd"))
        case "session/title":
            log.title(data.get("title"))
        case "user/message" if dig(data, "source.kind") == "user":
            pieces.flush()
            log.user(data.get("content"))
        case "assistant/chunk" if dig(data, "chunk.type") == "text-delta":
            pieces.add(ASSISTANT, string(data, "chunk.text"))
        case "text-chunks":
            pieces.add(ASSISTANT, "".join(listed(data, "texts")))
        case "assistant/message" | "tool/result":
            pieces.drop()
            blocks.message(log, dig(data, "message.role"), dig(data, "message.content"))
        case "tool/call":
            log.call(data.get("callId"), data.get("name"), data.get("arguments"))
        case "compaction/summary":
            log.summary(data.get("summary"))


DOCUMENT = Document(_read)
