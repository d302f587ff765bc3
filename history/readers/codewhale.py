"""CodeWhale's sessions: one document of Anthropic's content blocks."""

from pathlib import Path

from . import blocks
from .drivers import Document
from .exits import Exit, last_line
from .files import document
from .log import Log
from .values import mapping


def _read(log: Log, path: Path) -> None:
    session = document(path)
    about = mapping(session, "metadata")
    log.describe(id=about.get("id"), cwd=about.get("workspace"), start=about.get("created_at"))
    log.describe(parent=about.get("parent_session_id"))
    log.title(about.get("title"))
    log.each(session["messages"], lambda log, m: blocks.message(log, m["role"], m["content"]))


DOCUMENT = Document(_read, Exit(last_line("Command exited with code %d"), flagged=True))
