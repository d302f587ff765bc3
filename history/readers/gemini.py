"""Messages made of Gemini's parts: Gemini CLI's chats, and those of Qwen Code and its forks."""

import re
from hashlib import sha256
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

from memdeck.agents.base.payload import dig, listed, mapping, string
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.drivers import Document, Lines
from memdeck.history.readers.base.files import document, records, sidecar
from memdeck.history.readers.base.values import parts_of, text_of
from memdeck.text.speech import refusals
from memdeck.text.speech.speaker import ATTACHED, inside, is_scripted_gemini, without_additions

_TRAILER = re.compile(
    r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)|(?:Execution )?Error: \(none\)"
)
_OUTPUT = re.compile(
    r"\A(?:(?:Command: .*?\n)?Directory: [^\n]*\n)?"
    r"(?:Output(?: \(stdout and stderr combined\))?|Stdout): ",
    re.S,
)
_RESUMED = "resumed"
_AFTER_SNAPSHOT = "Got it. Thanks for the additional context!"


def _read_chat(log: Log, path: Path) -> None:
    log.memo.update(messages={}, taken_back=set())
    log.each([document(path)] if path.suffix == ".json" else records(log, path), _revise)
    is_subagent = path.parent.name != "chats" and path.parents[1].name == "chats"
    if is_subagent:
        log.describe(parent=path.parent.name)
    log.describe(cwd=_project(path.parents[2 if is_subagent else 1]))
    log.each(log.memo["messages"].values(), _chat_message)


def _revise(log: Log, record: Any) -> None:
    """Apply a record to the messages, which are written again as they change.

    Messages that compression removes are kept.
    """
    messages = log.memo["messages"]
    match record:
        case {"id": str(message_id), "type": _}:
            messages[message_id] = record
        case {"$rewindTo": message_id}:
            log.memo["taken_back"].update(dropwhile(lambda other: other != message_id, messages))
        case {"$set": dict(about)} | ({"sessionId": _} as about):
            log.describe(id=about.get("sessionId"), start=about.get("startTime"))
            log.title(about.get("summary"))
            for at, message in enumerate(listed(about, "messages")):
                messages.setdefault(message.get("id", at), message)
        case {"$patch": {"updates": _}}:  # resuming rewrites the earlier messages
            messages[f"{_RESUMED} {len(messages)}"] = {"type": _RESUMED}
        case {"$patch": _}:
            pass
        case _:
            log.unread += 1


def _project(folder: Path) -> str:
    """The project of a folder of chats, which is named by a slug or, earlier, by a hash."""
    if (marker := folder / ".project_root").is_file():
        return marker.read_text(encoding="utf-8", errors="replace").strip()
    for path, slug in mapping(sidecar(folder / "../../projects.json"), "projects").items():
        if folder.name in (slug, sha256(path.encode()).hexdigest()):
            return path
    return ""


def _chat_message(log: Log, message: dict[str, Any]) -> None:
    if (is_taken_back := message.get("id") in log.memo["taken_back"]) != log.is_taken_back:
        log.settle()
        log.is_taken_back = is_taken_back
    log.at(message.get("timestamp"))
    content = message.get("displayContent") or message.get("content")
    if message["type"] == _RESUMED:
        log.scripted = False
    elif message["type"] == "user":
        log.scripted |= is_scripted_gemini(string(message, "content.0.text"))
        _parts(log, "user", content)
    elif message["type"] == "gemini" and text_of(content) != _AFTER_SNAPSHOT:
        for thought in listed(message, "thoughts"):
            log.thinking([string(thought, "subject"), string(thought, "description")])
        calls = listed(message, "toolCalls")
        _parts(log, "model", content, with_calls=not calls)
        for call in calls:
            call_id = log.call(call.get("id"), call.get("name"), call.get("args"))
            if response := mapping(call, "result.0.functionResponse.response"):
                status = call.get("status")
                _response(
                    log, call_id, response, status if status in ("error", "cancelled") else None
                )


def _parts(log: Log, role: object, content: object, *, with_calls: bool = True) -> None:
    texts = []
    for part in parts_of(content):
        match part:
            case {"thought": True}:
                log.thinking(dig(part, "text"))
            case {"text": str(text)} | str(text):
                if role != "user":
                    log.assistant(text)
                elif text.lstrip().startswith("<state_snapshot>"):
                    log.summary(inside(text, "state_snapshot"))
                else:
                    texts.append(text)
            case {"functionCall": {"name": name} as call} if with_calls:
                log.call(call.get("id") or name, name, call.get("args"))
            case {"functionResponse": dict(answer)}:
                _response(log, answer.get("id") or answer.get("name"), mapping(answer, "response"))
    log.user(list(takewhile(lambda text: text.strip() != ATTACHED, texts)))


def _response(log: Log, call_id: object, response: dict[str, Any], failed: object = False) -> None:
    text = text_of(response.get("output") or response.get("error"))
    # A guard's denial keeps memdeck's tags, since `log.result` recognises it by them.
    if not refusals.is_denial(text, failed="error" in response):
        text = without_additions(text).rstrip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    log.result(call_id, text, failed or "error" in response)


def _exit(result: str, failed: bool) -> tuple[str, int | None]:
    """The output and the exit code in a result. A code of 0 may be left out.

    A result is `Output:`, the output, and then a line for each fact.
    """
    if not (start := _OUTPUT.match(result)):
        return result, None
    output = result[start.end() :].rstrip("\n")  # removing a hook's context leaves line breaks
    facts: dict[str, str] = {}
    while "\n" in output and (fact := _TRAILER.fullmatch(output.rpartition("\n")[2])):
        facts.setdefault(fact[1], fact[2])
        output = output.rpartition("\n")[0]
    code = facts.get("Exit Code", "" if failed or "Signal" in facts else "0")
    return "" if output == "(empty)" else output, int(code) if code.isdecimal() else None


def _begin_qwen(log: Log, path: Path) -> None:
    if path.parents[1].name == "subagents":
        log.describe(parent=path.parent.name)


def _read_qwen(log: Log, record: Any) -> None:
    log.describe(cwd=record.get("cwd"))
    log.move(record.get("cwd"))
    subtype = record.get("subtype")
    if "parentUuid" in record:  # a rewind goes back as a prompt does, and begins an empty turn
        role = "user" if subtype == "rewind" else "" if subtype else record["type"]
        log.link(record.get("uuid"), record["parentUuid"], role)
    log.session.is_fork |= bool(record.get("forkedFrom"))
    if record["type"] == "user" and subtype:
        log.at(record.get("timestamp"))
        if subtype == "mid_turn_user_message":
            typed = string(record, "systemPayload.displayText")
            log.user(typed or dig(record, "message.parts"), mid_turn=True)
        else:  # `cron`, `notification`, `agent_message` and the like
            log.automated(dig(record, "message.parts"))
    elif record["type"] in ("user", "assistant", "tool_result"):
        log.at(record.get("timestamp"))
        _parts(log, dig(record, "message.role"), dig(record, "message.parts"))
    else:
        log.title(dig(record, "systemPayload.customTitle"))


CHAT = Document(_read_chat, _exit)
QWEN = Lines(_read_qwen, _begin_qwen, _exit)
