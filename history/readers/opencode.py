"""opencode's stores in their four generations, which its forks share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, listed, mapping, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document
from memdeck.history.readers.base.files import document, documents
from memdeck.history.readers.base.sqlite import Row, SqliteFile, Tables
from memdeck.history.readers.base.values import decode, seconds, unpacked

_SPOKEN = "type IN ('user', 'assistant', 'compaction')"


def _listing(db: Tables) -> list[Row]:
    """The sessions of both sets of tables, as an upgrade moves them over one at a time."""
    sessions: dict[str, Row] = {}
    if db.has("session") and db.has("part"):
        parts = "(SELECT m.session_id, p.data FROM message m JOIN part p ON p.message_id = m.id)"
        sessions = {row["id"]: row for row in db.sessions("session", db.totals(parts, "data"))}
    if db.has("session_message"):
        totals = db.totals(f"(SELECT * FROM session_message WHERE {_SPOKEN})", "data")
        for table in filter(db.has, ("session", "session_v2")):
            sessions |= {row["id"]: row | {"moved": True} for row in db.sessions(table, totals)}
    return list(sessions.values())


def _read_rows(log: Log, db: Tables, row: Row) -> None:
    log.describe(cwd=row.get("directory"), start=row.get("time_created"))
    if row.get("task_type") != "fork":
        log.describe(parent=row.get("parent_id"))
    log.title(row.get("title"))
    log.scripted = not log.session.parent and _is_scripted(row.get("permission"))
    log.memo["undone from"] = string(unpacked(row.get("revert")), "messageID")
    if row.get("moved"):
        log.each(db.of("session_message", row["id"], "seq"), _v2_message)
        return

    def read(log: Log, message: Row) -> None:
        _note_fork_and_undo(log, message)
        parts: list[Any] = []
        rows = db.of("part", message["id"], "id", key="message_id")
        log.each(rows, lambda _, part: parts.append(decode(part["data"])))
        _message(log, decode(message["data"]), parts)

    log.each(db.of("message", row["id"], "time_created, id"), read)


def _note_fork_and_undo(log: Log, message: Row) -> None:
    """Note whether a message is older than its session, or is where an undo begins.

    What was undone stays in the store until the next prompt.
    """
    log.session.is_fork |= 0 < seconds(message.get("time_created")) < log.session.start
    if message.get("id") == log.memo["undone from"]:
        log.settle()
        log.is_taken_back = True


def _is_scripted(permissions: object) -> bool:
    """Whether the session forbids questions, as one that `opencode run` creates does."""
    rules = decode(permissions) if isinstance(permissions, str) and permissions[:1] == "[" else ()
    return any((dig(r, "permission"), dig(r, "action")) == ("question", "deny") for r in rules)


def _v2_message(log: Log, row: Row) -> None:
    """Add a row of `session_message`, the table to which opencode 2 moves a session."""
    data = decode(row["data"])
    _note_fork_and_undo(log, row)
    log.at(row.get("time_created"))
    if row["type"] == "user":
        log.user(data.get("text"))
    elif row["type"] == "assistant":
        log.each(listed(data, "content"), _part)
    elif row["type"] == "compaction":
        log.summary(data.get("summary"))


def _read_tree(log: Log, path: Path) -> None:
    session = document(path)
    log.describe(cwd=session.get("directory"), start=dig(session, "time.created"))
    log.describe(parent=session.get("parentID"))
    log.title(session.get("title"))
    is_oldest = path.parent.name == "info"
    storage = path.parents[1 if is_oldest else 2]
    parts = storage / "part" / (path.stem if is_oldest else "")

    def read(log: Log, message: Any) -> None:
        log.describe(cwd=dig(message, "path.cwd"))
        log.move(dig(message, "path.cwd"))
        _message(log, message, documents(log, parts / Path(message["id"]).name))

    log.each(documents(log, storage / "message" / path.stem), read)


def _message(log: Log, message: dict[str, Any], parts: Iterable[Any]) -> None:
    log.at(dig(message, "time.created"))
    parts = [part for part in parts if not (dig(part, "synthetic") or dig(part, "ignored"))]
    texts = [string(part, "text") for part in parts if dig(part, "type") == "text"]
    if dig(message, "semantics.kind") == "compact_summary":
        log.summary(dig(message, "summary.body"))
    elif message["role"] == "user":
        log.user(texts)
    elif message.get("summary") is True:
        log.summary(texts)
    else:
        log.each(parts, _part)


def _part(log: Log, part: dict[str, Any]) -> None:
    if part["type"] == "text":
        log.assistant(part.get("text"))
    elif part["type"] == "reasoning":
        log.thinking(part.get("text"))
    elif part["type"] == "tool":
        state = mapping(part, "state")
        call_id = log.call(
            string(part, "callID", "id"), string(part, "tool", "name"), state["input"]
        )
        if (status := state.get("status")) in ("completed", "error"):
            output = state.get("output") or state.get("content") or state.get("error")
            code = mapping(state, "metadata").get("exit", dig(state, "structured.exit"))
            log.result(call_id, output, status == "error", code)


DATABASE = SqliteFile(_listing, _read_rows)
TREE = Document(_read_tree)
