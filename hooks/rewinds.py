"""Making sure, before a handoff is given, that it holds no turn which the user took back.

The job sees to that when a session ends. This is for one that is open, or has just ended.
"""

from __future__ import annotations

import re

from memdeck.agents.base import transcripts
from memdeck.agents.registry import DELETING_TURNS
from memdeck.history.sources.parts import earlier_parts, part_id
from memdeck.plan import handoff
from memdeck.store.activity import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memdeck.store.activity.sessions import Session
    from memdeck.store.db.connection import Store

_SESSIONS = 2  # the one that starts may itself be the latest
_LOOKED_AT = 2 << 20  # bytes at a transcript's end
_LONGEST_READ = 32 << 20  # a longer transcript would hold up the start
_MARKS = (b'"thread_rolled_back"', b'"$rewindTo"', b'"subtype":"rewind"')
_LINK = rb'"parent(?:Uuid|Id)": ?("[^"]*"|null)([^\n]{0,300})'


def catch_up(store: Store) -> None:
    """Read the transcripts of the latest handoffs, if a glance at them shows a rewind."""
    for number in handoff.latest_sessions(store, _SESSIONS):
        session = sessions.get(store, number)
        is_unseen = session.agent in DELETING_TURNS and not (session.ended and session.saved)
        if is_unseen or _is_worth_reading(session):
            from memdeck.consolidate.extract.input import read_transcript
            from memdeck.store.project import removed_values

            with removed_values.load(session.name):
                read_transcript(store, session)


def _is_worth_reading(session: Session) -> bool:
    """Whether a transcript has grown, may have a rewind, and is short enough with all its parts."""
    path = session.transcript
    size = transcripts.size(path)
    if size in (0, session.transcript_saved) or not _may_have_rewind(path):
        return False
    return size + sum(map(transcripts.size, earlier_parts(path))) < _LONGEST_READ


def _may_have_rewind(path: str) -> bool:
    """Whether a transcript says so, or a prompt in it is not the only record after its parent."""
    end = transcripts.tail(path, _LOOKED_AT)
    if part_id(path) or any(mark in end for mark in _MARKS):
        return True
    before_prompts = set()
    for parent, rest in re.findall(_LINK, end):
        is_prompt = b'"user"' in rest and b'"tool_' not in rest
        if parent in before_prompts and (is_prompt or parent != b"null"):
            return True
        if is_prompt:
            before_prompts.add(parent)
    return False
