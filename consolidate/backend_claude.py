"""The user's own Claude Code as a model: no tools, hooks, attachments or saved transcript."""

from __future__ import annotations

import json
from typing import Any

from ..store.settings import Settings
from .backends import LIMITS, Answer, Request, from_status, without
from .ledger import Used
from .program import run_program

_ISOLATION = (
    *("--safe-mode", "--tools", "", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence"),
)
# The CLI would ask again over a slip that costs us nothing. The prompt has the whole schema.
_UNCHECKED = ("required", "enum", "additionalProperties", *LIMITS)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @path in the prompt would be read and sent
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "MAX_STRUCTURED_OUTPUT_RETRIES": "2",  # each sends the whole prompt again
}


def complete(request: Request, settings: Settings) -> Answer:
    arguments = [
        *("-p", *_ISOLATION, "--model", settings["llm.model"] or "haiku", "--effort", "low"),
        *("--system-prompt", request.system, "--output-format", "json"),
        *("--json-schema", json.dumps(without(request.schema, *_UNCHECKED))),
    ]
    variables = {
        **_VARIABLES,
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.most_output),
        # If the job is killed, nothing else would end a call that hangs.
        "API_TIMEOUT_MS": str(1000 * (int(settings["llm.timeout"]) + 1)),
    }
    done = run_program("claude", arguments, variables, request, settings)
    try:
        result: dict[str, Any] = json.loads(done.stdout)
        counts = result.get("usage") or {}
    except (ValueError, AttributeError):
        raise from_status(None, done.stderr.strip() or "claude printed no result") from None
    read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    used = Used(
        sum(counts.get(name) or 0 for name in read),
        counts.get("output_tokens") or 0,
        result.get("total_cost_usd") or None,
    )
    if "structured_output" in result and not result.get("is_error"):
        return Answer(json.dumps(result["structured_output"]), used)
    if result.get("is_error") and result.get("subtype") == "success":
        failure = from_status(result.get("api_error_status"), str(result.get("result")))
        failure.used, failure.answered = used, failure.answered or used.output > 0
        raise failure
    return Answer(str(result.get("result") or ""), used)
