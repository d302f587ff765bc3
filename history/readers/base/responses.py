"""The items of OpenAI's Responses API, and the framing that Codex puts around tool output."""

import re
from collections.abc import Mapping
from typing import Any

from memdeck.agents.base.payload import dig, string
from memdeck.text.redact.redaction import has_private
from memdeck.text.speech.speaker import inside

from . import codex_scripts
from .builder import DECLINED, Log
from .exit_codes import structured
from .values import parts_of, text_of, unpacked

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")

_HEADER_STARTS = ("Chunk ID:", "Command:", "Exit code:", "Wall time", "Process ", "Script ")
_END = re.compile(
    r"\n(?:(?:Process exited with code|Exit code:) (-?\d{1,10})"
    r"|Process running with session ID (\d+))"
)
_FAILURES = (
    *("Script failed", "apply_patch verification failed"),
    *("exec_command failed", "failed in sandbox"),
    *("Command blocked by PreToolUse hook", "Tool call blocked by PreToolUse hook"),
)
_REFUSALS = ("patch rejected by user", "exec command rejected by user")
_REQUEST = "## My request for Codex:"


def item(log: Log, found: Mapping[str, Any]) -> None:
    """Add one item of the Responses API: a message, reasoning, a call or its output."""
    kind = found.get("type")
    if kind in CALLS:
        _call(log, found)
    elif kind in OUTPUTS:
        _output(log, str(found.get("call_id")), found.get("output"))
    elif kind == "reasoning":
        log.thinking(found.get("content") or found.get("summary"))
    elif kind == "message" and found.get("role") == "assistant":
        log.assistant(found.get("content"))
    elif kind == "message" and found.get("role") == "user":
        prompt(log, found.get("content"))


def prompt(log: Log, content: object) -> None:
    """Add a message in the user's role, without the context that Codex wraps around it."""
    texts = list(map(text_of, parts_of(content)))
    for at, text in enumerate(texts):
        if text.startswith("<environment_context>"):
            log.describe(cwd=inside(text, "cwd"))
            log.move(inside(text, "cwd"))
        elif text.startswith("<user_shell_command>"):
            output, code, _ = _unframed((inside(text, "result") or "").lstrip())
            log.ran((inside(text, "command") or "").strip(), output, code)
            texts[at] = ""
        elif text.lstrip().startswith(("# Files mentioned by the user:", "# Context from my IDE")):
            context, _, request = text.partition(_REQUEST)
            texts[at] = request if request and not has_private(context) else text
    log.user(texts, mid_turn=True)


def _call(log: Log, found: Mapping[str, Any]) -> None:
    call_id, name = found.get("call_id"), found.get("name") or "local_shell"
    given = unpacked(found.get("arguments") or found.get("input") or found.get("action"))
    if namespace := found.get("namespace"):
        name = f"{namespace.rstrip('_')}__{name}"
    if name == "exec" and isinstance(given, str):
        name, given = codex_scripts.as_call(given)
        log.memo["script"] = call_id
    # A command that outlasts its call reports the rest through calls that poll its process.
    running = log.memo.get(f"process {dig(given, 'session_id')}") if name == "write_stdin" else None
    if running and log.pending(running):
        log.memo[f"poll {call_id}"] = running
        log.progress(running)
    else:
        log.call(call_id, name, given)


def _output(log: Log, call_id: str, result: object) -> None:
    call_id = log.memo.pop(f"poll {call_id}", call_id)
    text = text_of(result)
    output, code, process = _unframed(text)
    if process and log.pending(call_id):
        log.memo[f"process {process}"] = call_id
        log.progress(call_id, output)
    else:
        failed = DECLINED if text in _REFUSALS else text.startswith(_FAILURES)
        log.result(call_id, output, failed, code, details=text)


def _unframed(text: str) -> tuple[str, int | None, str]:
    """The output, the exit code, and the id of the process if it is still running."""
    if text.startswith(_HEADER_STARTS):
        header, marked, output = text.partition("\nOutput:\n")
        if header.startswith("Script "):
            text = output.lstrip("\n")
        elif marked:
            end = _END.search(f"\n{header}")
            code, process = end.groups("") if end else ("", "")
            return output, int(code) if code else None, process
    fields = unpacked(text)
    output, exit_code = structured(fields) if isinstance(fields, dict) else (text, None)
    is_running = exit_code is None and string(fields, "chunk_id")
    return output, exit_code, str(dig(fields, "session_id") or "") if is_running else ""
