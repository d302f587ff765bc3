"""Cline, and the other agents that write a session as one document of content blocks."""

from memdeck.history.sources.agent import DOCS, REAL, SOURCE, Agent, Location

_CLINE_DATA = "$CLINE_DATA_DIR|$CLINE_DIR/data|~/.cline/data"


def _tasks(extension: str, other_roots: str = "") -> tuple[Location, Location]:
    root, newer = (
        f"<editor>/globalStorage/{extension} {other_roots}",
        "api_conversation_history.json",
    )
    return (
        Location("cline.TASK", root, f"tasks/*/{newer}", sidecars="history_item.json"),
        Location("cline.TASK", root, "tasks/*/claude_messages.json", unless=newer),
    )


AGENTS = (
    Agent(
        "cline",
        "Cline CLI",
        REAL,
        Location(
            "cline.SESSION",
            "$CLINE_SESSION_DATA_DIR|$CLINE_DATA_DIR/sessions|$CLINE_DIR/data/sessions"
            "|~/.cline/data/sessions",
            "*/*.messages.json",
            sidecars="{base}.json",
        ),
        resume="cline --id ID",
        in_cwd=True,
    ),
    Agent(
        "cline-extension", "Cline extension", DOCS, *_tasks("saoudrizwan.claude-dev", _CLINE_DATA)
    ),
    Agent("roo", "Roo Code", SOURCE, *_tasks("rooveterinaryinc.roo-cline")),
    Agent("kilo-extension", "Kilo extension", DOCS, *_tasks("kilocode.kilo-code")),
    Agent(
        "codewhale",
        "CodeWhale",
        DOCS,
        Location(
            "codewhale.DOCUMENT",
            "$CODEWHALE_HOME|~/.codewhale $CODEWHALE_HOME|~/.deepseek",
            "sessions/*.json",
            skip="offline_queue.json session_boot_owners.json",
        ),
        resume="codewhale --resume ID",
        in_cwd=True,
    ),
    Agent("amp", "Amp", REAL, Location("amp.DOCUMENT", "<data>/amp", "threads/T-*.json")),
)
