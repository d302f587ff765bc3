"""The user's own opencode as a model: no plugins, MCP servers, tools, instructions or session.

Its config folder brings tools and instructions that no flag switches off, so it gets a scratch one
that has the rest.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from .backends import Answer, Request, called_a_tool, from_status, from_words
from .ledger import Used
from .program import Output, Program, program_for

_CONFIGS = ("config.json", "opencode.json", "opencode.jsonc")  # in the order of loading
_WITHHELD = (
    *("AGENTS.md", "tool", "tools", "plugin", "plugins"),
    *("node_modules", "package.json", "package-lock.json"),
)
_VARIABLES = {
    "OPENCODE_DB": ":memory:",
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    "OPENCODE_DISABLE_CLAUDE_CODE": "1",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_AUTOCOMPACT": "1",
    "OPENCODE_AUTO_SHARE": "0",
}
_AGENT = "memdeck-model"
_STREAM_ERROR = re.compile(r'message="stream error".* error\.error="?(.*?)"?$', re.MULTILINE)


def complete(request: Request) -> Answer:
    arguments = [
        *("run", "--pure", "--agent", _AGENT, "--title", "memdeck", "--format", "json"),
        *("--print-logs", "--log-level", "ERROR"),
        *(("--model", request.route.model) if request.route.model else ()),
    ]
    with program_for(request) as program:
        output = program.run(arguments, _variables(program, request), request.prompt, _is_futile)
    if output.events("tool_use"):
        raise called_a_tool(request)
    for event in output.events("error"):
        error = event["error"].get("data") or {}
        message = str(error.get("message") or event["error"].get("name"))
        status = error.get("statusCode")
        raise from_status(status, message) if status else from_words(message)
    steps = [event["part"] for event in output.events("step_finish")]
    if not steps:
        logged = _STREAM_ERROR.findall(output.stderr)
        raise from_words(logged[-1]) if logged else program.no_answer(output)
    counts = [step["tokens"] for step in steps]
    used = Used(
        sum(count["input"] + sum(count["cache"].values()) for count in counts),
        sum(count["output"] + count["reasoning"] for count in counts),
        sum(step["cost"] for step in steps) or None,
    )
    return Answer("".join(event["part"]["text"] for event in output.events("text")), used)


def _is_futile(output: Output) -> bool:
    """It retries a rate limit or an outage without end, and says so only in its log."""
    return len(_STREAM_ERROR.findall(output.stderr)) > 1 or bool(output.events("tool_use"))


def _variables(program: Program, request: Request) -> dict[str, str]:
    variables = _VARIABLES | {"XDG_CONFIG_HOME": _lend_config(program)}
    servers = program.look_up(["debug", "config", "--pure"], variables).get("mcp", ())
    agent = {"mode": "primary", "prompt": request.system, "permission": {"*": "deny"}}
    config = json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}") | {
        "agent": {_AGENT: agent},
        "mcp": {name: {"enabled": False} for name in servers},
        "snapshot": False,
        "share": "disabled",
    }
    return variables | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _lend_config(program: Program) -> str:
    theirs = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")
    for path in theirs.glob("*"):  # a config may take its key from a file beside it
        if path.name not in (*_CONFIGS, *_WITHHELD):
            program.lend(path, f"config/opencode/{path.name}")
    # A list can be emptied only by a later file of this folder, so the user's move up by one.
    present = [theirs / name for name in _CONFIGS if (theirs / name).is_file()]
    for path, name in zip(present[-2:], _CONFIGS, strict=False):
        program.lend(path, f"config/opencode/{name}")
    program.file(f"config/opencode/{_CONFIGS[-1]}", {"instructions": []})
    # It would download its plugin library into a config folder that seems to lack it.
    installed = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    program.file("config/opencode/package-lock.json", installed)
    (program.scratch / "config/opencode/node_modules").mkdir()
    return str(program.scratch / "config")
