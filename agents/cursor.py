"""Cursor's hook payloads and replies."""

from . import event

EVENTS = {
    "sessionStart": event.SESSION_START,
    "beforeSubmitPrompt": event.PROMPT,
    "postToolUse": event.TOOLS,
    "postToolUseFailure": event.TOOLS,
    "afterAgentResponse": event.REPLY,
    "preCompact": event.BEFORE_COMPACTION,
    "stop": event.STOP,
    "sessionEnd": event.SESSION_END,
}
