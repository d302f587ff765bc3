"""Claude Code's config files, and memdeck's entries in them."""

from __future__ import annotations

import os

from .claude import EVENTS
from .description import (
    END,
    HOOK,
    PERMISSION,
    SERVER,
    ConfigFile,
    Description,
    Entry,
    Fault,
    Sample,
)
from .payload import field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_TIMEOUT = 5  # seconds
_NAME = "memdeck"
_RULE = "mcp__memdeck"  # every tool of the server
_ALLOW = ("permissions", "allow")
_SERVER = ("mcpServers", _NAME)


def describe() -> Description:
    user = os.path.expanduser("~")
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = os.path.abspath(os.path.expanduser(chosen or os.path.join(user, ".claude")))
    state = os.path.join(folder, ".config.json")  # an older name, which wins where it exists
    if not os.path.exists(state):
        state = os.path.join(folder if chosen else user, ".claude.json")
    return Description(
        name="claude",
        title="Claude Code",
        program="claude",
        folder=folder,
        gets="session start, prompt recall, observations and MCP tools",
        events=EVENTS,
        files=(
            _settings(os.path.join(folder, "settings.json")),
            ConfigFile(path=state, wanted=_wanted_server, find=_find_server),
        ),
        overrides=[
            _settings(os.path.join(".claude", name))
            for name in ("settings.json", "settings.local.json")
        ],
        payload=_payload,
    )


def _settings(path: str) -> ConfigFile:
    return ConfigFile(path=path, wanted=_wanted_settings, find=_find_settings, obstacles=_obstacles)


def _wanted_settings(hook: list[str], server: list[str]) -> list[Entry]:
    value = {"type": "command", "command": hook[0], "args": hook[1:], "timeout": _TIMEOUT}
    return [
        *(
            Entry(role=HOOK, name=event, place=("hooks", event, END, "hooks", END), value=value)
            for event in EVENTS
        ),
        Entry(role=PERMISSION, name=_RULE, place=(*_ALLOW, END), value=_RULE),
    ]


def _wanted_server(hook: list[str], server: list[str]) -> list[Entry]:
    # Without alwaysLoad the model sees only the tools' names until it searches for them.
    value = {"type": "stdio", "command": server[0], "args": server[1:], "alwaysLoad": True}
    return [Entry(role=SERVER, name=_NAME, place=_SERVER, value=value)]


def _find_settings(settings: dict[str, Any]) -> list[Entry]:
    rules = [
        Entry(role=PERMISSION, name=_RULE, place=(*_ALLOW, index), value=rule)
        for index, rule in enumerate(_array(settings.get("permissions"), "allow"))
        if rule == _RULE
    ]
    return [*_find_hooks(_object(settings, "hooks")), *rules]


def _find_hooks(events: dict[str, Any]) -> Iterator[Entry]:
    for event in events:
        for number, group in enumerate(_array(events, event)):
            hooks = _array(group, "hooks")
            for index, hook in enumerate(hooks):
                seconds = hook.get("timeout") if isinstance(hook, dict) else None
                yield Entry(
                    role=HOOK,
                    name=event,
                    place=("hooks", event, number, "hooks", index),
                    holder=("hooks", event, number) if len(hooks) == 1 else (),
                    value=hook,
                    command=_command(hook),
                    seconds=seconds if isinstance(seconds, int | float) else None,
                )


def _find_server(state: dict[str, Any]) -> list[Entry]:
    servers = _object(state, "mcpServers")
    if _NAME not in servers:
        return []
    value = servers[_NAME]
    return [Entry(role=SERVER, name=_NAME, place=_SERVER, value=value, command=_command(value))]


def _obstacles(path: str, settings: dict[str, Any], ours: list[Entry]) -> Iterator[Fault]:
    if settings.get("disableAllHooks") is True:
        yield Fault(
            cause=f"disableAllHooks is set in {path}, so no hook runs.",
            remedy="Take that setting out.",
        )
    if str(_object(settings, "env").get("MEMDECK_OFF", "")).lower() not in ("", "0", "false"):
        yield Fault(
            cause=f"MEMDECK_OFF is set under env in {path}, so the hooks do nothing.",
            remedy="Take that variable out.",
        )
    for verdict in ("deny", "ask"):
        for rule in map(str, _array(settings.get("permissions"), verdict)):
            if rule == _RULE or rule.startswith(f"{_RULE}__"):
                yield Fault(
                    cause=f"permissions.{verdict} in {path} holds {rule}, which wins over allow.",
                    remedy="Take that rule out, unless you mean it.",
                    fatal=verdict == "deny" and rule in (_RULE, f"{_RULE}__*"),
                )
    for entry in ours:
        if entry.role != HOOK:
            continue
        if entry.value.get("async"):
            yield Fault(
                cause=f"The {entry.name} hook in {path} is async, so it answers late or is killed.",
                remedy='Take "async" out of that hook.',
            )
        if field(settings["hooks"][entry.name][entry.place[2]], "matcher") not in ("", "*", ".*"):
            yield Fault(
                cause=f"The {entry.name} hook in {path} has a matcher, so it misses events.",
                remedy="Give that hook a group of its own, with no matcher.",
                fatal=False,
            )


def _payload(sample: Sample) -> dict[str, Any]:
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": sample.text},
        "tool_use_id": f"toolu_{sample.session}",
    }
    own: dict[str, dict[str, Any]] = {
        "SessionStart": {"source": "startup"},
        "UserPromptSubmit": {"prompt": sample.text},
        "PostToolUse": {**call, "tool_response": {"stdout": "done", "stderr": ""}},
        "PostToolUseFailure": {**call, "error": "Exit code 1"},
        "PostToolBatch": {"tool_calls": [{**call, "tool_response": "Permission denied"}]},
    }
    return {
        "hook_event_name": sample.event,
        "session_id": sample.session,
        "cwd": sample.directory,
        **own.get(sample.event, {}),
    }


def _command(entry: object) -> list[str]:
    return [field(entry, "command"), *map(str, _array(entry, "args"))]


def _array(parent: object, name: str) -> list[Any]:
    value = parent.get(name) if isinstance(parent, dict) else None
    return value if isinstance(value, list) else []


def _object(parent: dict[str, Any], name: str) -> dict[str, Any]:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}
