"""Antigravity's hook payloads and replies."""

from . import event

EVENTS = {
    "SessionStart": event.SESSION_START,
    "PreInvocation": event.PROMPT,
    "PostToolUse": event.TOOLS,
    "Stop": event.STOP,
}
