"""What reverting a turn does to an agent's files. Codex begins a new part of the session.

A later part is named `rollout-TIME-SESSION_PART.jsonl`, and the ids of parts sort by time.
"""

import os

_ID = 36  # characters
_FOLDERS = ("sessions", "archived_sessions")


def part_id(path: str) -> str:
    """The id of the later part that a file is, or nothing for a session's first or only file."""
    name = os.path.basename(path).partition(".")[0]
    is_later = name.startswith("rollout-") and name[-_ID - 1 : -_ID] == "_"
    return name[-_ID:] if is_later else ""


def earlier_parts(path: str) -> list[str]:
    """The files that hold what came before this one in its session, the oldest first."""
    if not (own := part_id(path)):
        return []
    from glob import escape, glob

    session = os.path.basename(path).partition(".")[0][-2 * _ID - 1 : -_ID - 1]
    found = {}
    for folder in _FOLDERS:
        top = escape(os.path.join(codex_home(path), folder))
        pattern = os.path.join(top, "**", f"rollout-*-{escape(session)}*.jsonl*")
        for other in sorted(glob(pattern, recursive=True), reverse=True):  # a plain file wins
            if other.endswith((".jsonl", ".jsonl.zst")) and os.path.isfile(other):
                found[part_id(other)] = other
    return [found[part] for part in sorted(found) if part < own]


def codex_home(path: str) -> str:
    """The folder of the Codex that wrote a rollout."""
    above, name = os.path.split(path)
    while name and name not in _FOLDERS:
        above, name = os.path.split(above)
    return above if name else os.path.dirname(path)
