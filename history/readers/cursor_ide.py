"""The chats of Cursor's editor, kept as JSON values in a key-value table."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, listed, mapping, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.exit_codes import structured
from memdeck.history.readers.base.files import UnreadableError, sidecar
from memdeck.history.readers.base.sqlite import Row, SqliteFile, Tables, tables
from memdeck.history.readers.base.values import MALFORMED, decode, unpacked

_USER, _ASSISTANT = 1, 2
_CHAT = "composerData:"


def _listing(db: Tables) -> Iterator[Row]:
    if not db.has("cursorDiskKV"):
        return
    headers = _headers(db)
    sizes = "SELECT key, octet_length(value) AS bytes FROM cursorDiskKV WHERE key > ? AND key < ?"
    totals = f"SELECT count(*) AS count, sum(bytes) AS bubbles FROM ({sizes})"
    for row in db.rows(sizes, _CHAT, "composerData;"):
        chat = row["key"].removeprefix(_CHAT)
        if row["bytes"]:
            bubbles = db.rows(totals, f"bubbleId:{chat}:", f"bubbleId:{chat};")[0]
            yield {"id": chat} | row | bubbles | headers.get(chat, {})


def _headers(db: Tables) -> dict[str, Row]:
    """What the editor's list of chats says of each. It is a table, or earlier one value."""
    found: list[Any] = []
    if db.has("ItemTable"):
        for row in db.rows("SELECT value FROM ItemTable WHERE key = 'composer.composerHeaders'"):
            found += listed(_parsed(row["value"]), "allComposers")
    if db.has("composerHeaders"):
        found += (
            row | _parsed(row.get("value")) for row in db.rows("SELECT * FROM composerHeaders")
        )
    return {
        string(header, "composerId"): {
            "name": string(header, "name"),
            "folder": string(header, "workspaceIdentifier.uri.fsPath"),
            "workspace": string(header, "workspaceId", "workspaceIdentifier.id"),
            "parent": string(header, "subagentInfo.parentComposerId"),
        }
        for header in found
    }


def _parsed(value: Any) -> dict[str, Any]:
    """The object in a stored value. One that is broken says nothing."""
    with suppress(*MALFORMED):
        if isinstance(found := decode(value), dict):
            return found
    return {}


def _read(log: Log, db: Tables, row: Row) -> None:
    def value(key: str) -> Any:
        rows = db.rows("SELECT value FROM cursorDiskKV WHERE key = ? AND value NOT NULL", key)
        return decode(rows[0]["value"]) if rows else None

    chat = value(row["key"])
    log.describe(cwd=string(chat, "workspaceIdentifier.uri.fsPath"), start=chat.get("createdAt"))
    log.describe(parent=string(chat, "subagentInfo.parentComposerId"))
    log.describe(cwd=row.get("folder"), parent=row.get("parent"))
    log.title(row.get("name") or chat.get("name"))
    bubbles = listed(chat, "conversation")
    log.each(
        listed(chat, "fullConversationHeadersOnly"),
        lambda _, header: bubbles.append(value(f"bubbleId:{row['id']}:{header['bubbleId']}")),
    )
    for bubble in bubbles:
        log.describe(cwd=dig(bubble, "workspaceProjectDir"))
    storage = db.path.parents[1] / "workspaceStorage"
    if workspace := Path(row.get("workspace", "")).name:
        log.describe(cwd=string(sidecar(storage / workspace / "workspace.json"), "folder"))
    if bubbles and not log.session.cwd:
        if not db.memo:
            db.memo["folders"] = dict(_workspaces(storage))
        log.describe(cwd=db.memo["folders"].get(row["id"]))
    log.each(filter(None, bubbles), _bubble)


def _bubble(log: Log, bubble: dict[str, Any]) -> None:
    log.move(dig(bubble, "workspaceProjectDir"))
    text = string(bubble, "text", "rawText")
    if bubble["type"] == _USER:
        log.user(text)
    elif bubble["type"] == _ASSISTANT:
        log.thinking(string(bubble, "thinking.text"))
        log.assistant(text)
    if (tool := mapping(bubble, "toolFormerData")).get("name"):
        given = unpacked(tool.get("rawArgs")) or unpacked(tool.get("params"))
        call_id = log.call(tool.get("toolCallId"), tool["name"], given)
        if "result" in tool or tool.get("status") in ("completed", "error", "cancelled"):
            output, code = structured(tool.get("result") or tool.get("error"))
            status = tool.get("status")
            log.result(call_id, output, status if status in ("error", "cancelled") else None, code)


def _workspaces(storage: Path) -> Iterator[tuple[str, str]]:
    """Each chat that an editor window lists as its own, with that window's folder."""
    for store in storage.glob("*/state.vscdb"):
        folder = string(sidecar(store.with_name("workspace.json")), "folder")
        try:
            with tables(store) as db:
                rows = db.rows("SELECT value FROM ItemTable WHERE key = 'composer.composerData'")
            chats = listed(decode(rows[0]["value"]), "allComposers")
        except (UnreadableError, OSError, *MALFORMED):
            continue
        yield from ((string(chat, "composerId"), folder) for chat in chats)


DATABASE = SqliteFile(_listing, _read)
