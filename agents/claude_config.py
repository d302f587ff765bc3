"""Claude Code's config files, and memdeck's entries in them."""

from __future__ import annotations

import json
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
    Part,
    Plugin,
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
_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"
_PARTS = {
    "the skill": "skills/memdeck-memory/SKILL.md",
    "the /memdeck command": "commands/memdeck.md",
    "the subagent plan-refiner": "agents/plan-refiner.md",
    "the subagent plan-guardian": "agents/plan-guardian.md",
}


def describe() -> Description:
    user = os.path.expanduser("~")
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = os.path.abspath(os.path.expanduser(chosen or os.path.join(user, ".claude")))
    state = os.path.join(folder, ".config.json")  # an older name, which wins where it exists
    if not os.path.exists(state):
        state = os.path.join(folder if chosen else user, ".claude.json")
    root = os.path.join(folder, _NAME)
    return Description(
        name="claude",
        title="Claude Code",
        program="claude",
        folder=folder,
        gets="session start, prompt recall, observations, MCP tools, a skill and /memdeck",
        events=EVENTS,
        files=(
            _settings(os.path.join(folder, "settings.json")),
            ConfigFile(path=state, wanted=_wanted_server, find=_find_server),
        ),
        overrides=[
            _settings(os.path.join(".claude", name))
            for name in ("settings.json", "settings.local.json")
        ],
        parts=[
            *(
                Part(title=title, path=os.path.join(folder, *source.split("/")), source=source)
                for title, source in _PARTS.items()
            ),
            Part(title="the script of /memdeck", path=os.path.join(root, "scripts", _NAME)),
        ],
        variables={_PLUGIN_ROOT: root},
        plugin=lambda: _plugin(folder),
        payload=_payload,
    )


def _plugin(folder: str) -> Plugin | None:
    """The plugin, if the user's settings enable it, from whichever marketplace."""
    enabled = _object(_load(folder, "settings.json"), "enabledPlugins")
    name = next((n for n, on in enabled.items() if on and n.partition("@")[0] == _NAME), None)
    if name is None:
        return None
    installs = _array(_load(folder, "plugins", "installed_plugins.json").get("plugins"), name)
    entries: list[Entry] = []
    if root := next((field(each, "installPath") for each in installs), ""):
        entries += _find_hooks(_object(_load(root, "hooks", "hooks.json"), "hooks"))
        entries += _find_server(_load(root, ".mcp.json"))
    for entry in entries:
        entry.command = [word.replace(_PLUGIN_ROOT, root) for word in entry.command]
    data = os.path.join(folder, "plugins", "data", "memdeck-memdeck")
    return Plugin(
        name=name,
        entries=entries,
        built=os.path.join(data, "bin", _NAME),
        failure=os.path.join(data, "failed.log"),
        reinstall=f"Run `claude plugin uninstall {name}`, then `claude plugin install {name}`.",
    )


def _load(*path: str) -> dict[str, Any]:
    """Nothing, for a file that Claude Code cannot use either."""
    try:
        with open(os.path.join(*path), "rb") as file:
            value = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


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
        "PreToolUse": call,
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
