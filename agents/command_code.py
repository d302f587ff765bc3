"""Command Code's hook payloads and replies."""

from . import event

EVENTS = {
    "SessionStart": event.SESSION_START,
    "PostToolUse": event.TOOLS,
    "Stop": event.STOP,
}
