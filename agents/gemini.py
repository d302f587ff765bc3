"""Gemini CLI's hook payloads and replies."""

from . import event

EVENTS = {
    "SessionStart": event.SESSION_START,
    "BeforeAgent": event.PROMPT,
    "AfterTool": event.TOOLS,
    "AfterAgent": event.STOP,
    "SessionEnd": event.SESSION_END,
}
