"""Codex's hook payloads and replies."""

from . import event

EVENTS = {
    "SessionStart": event.SESSION_START,
    "UserPromptSubmit": event.PROMPT,
    "PostToolUse": event.TOOLS,
    "SubagentStart": event.SUBAGENT_START,
    "Stop": event.STOP,
    "PreCompact": event.BEFORE_COMPACTION,
    "PostCompact": event.AFTER_COMPACTION,
    "SessionEnd": event.SESSION_END,
}
