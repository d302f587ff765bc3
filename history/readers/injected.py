"""Telling what a person typed from what a client, or memdeck, put into the user's role."""

import re

from ...text.frames import without_frames, without_spans
from ...text.redact import has_private

# A slash command, whose arguments are a prompt unless they only direct the client.
_COMMAND_STARTS = ("<command-name>", "<command-message>")
_CLIENT_COMMANDS = """/add-dir /compact /config /effort /mcp /model /permissions /plugin /rename
    /resume /theme""".split()
# A message that starts like this is wholly the client's.
_STARTS = (
    # Claude Code and the agents modelled on it
    *_COMMAND_STARTS,
    "<local-command-",
    "<task-notification>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    # Codex
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<subagent_notification>",
    "<turn_aborted>",
    "<recommended_plugins>",
    "<skill>",
    "<user_action>",
    "<hook_prompt",
    "<image name=",
    "</image>",
    # Gemini CLI
    "<session_context>",
    "This is the Gemini CLI. We are setting up",
    # Goose
    "<info-msg>",
)
# Spans that a client adds to a prompt or a tool's result.
_ADDED = re.compile(
    "<(system-reminder|system_reminder|ide_opened_file|ide_selection|hook_context"
    "|environment_details|turn_meta|ADDITIONAL_METADATA|USER_SETTINGS_CHANGE)>"
)


def without_additions(text: str) -> str:
    if "<" not in text:
        return text
    for tag in dict.fromkeys(_ADDED.findall(text)):
        text = without_spans(text, f"<{tag}>", f"</{tag}>")
    return without_frames(without_spans(text, '<hook_context source="', "</hook_context>"))


def typed(text: str) -> str:
    """What is left of a user message without the text that no person wrote."""
    text = without_additions(text).strip()
    if text.startswith(_COMMAND_STARTS) and (given := inside(text, "command-args") or "").strip():
        name = "/" + (inside(text, "command-name") or "").removeprefix("/")
        is_ours = name.partition(":")[0] == "/memdeck"  # it may name what is to be forgotten
        return "" if is_ours or name in _CLIENT_COMMANDS else f"{name} {given}".strip()
    return "" if text.startswith(_STARTS) else text


def inside(text: str, *tags: str) -> str | None:
    """What a client wrapped in the first of these tags that the text has."""
    for tag in tags:
        before, opened, rest = text.partition(f"<{tag}>")
        if opened and f"</{tag}>" in rest:
            return text if has_private(before) else rest.rpartition(f"</{tag}>")[0]
    return None
