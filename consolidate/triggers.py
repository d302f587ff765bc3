"""What work each moment of a session calls for. A hook runs this, so it only queues."""

from __future__ import annotations

from ..store import feed, sessions, tasks
from . import lock
from .backlog import claim_due_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.database import Store
    from ..store.feed import Entry

_ENOUGH_FOR_A_TURN = 3
_TIDY_EVERY = 5
_MARKS = ("remember", "from now on", "decided", "记住", "决定", "以后", "覚えて", "今後")


def after_turn(store: Store, agent: str, name: str) -> None:
    session = sessions.number(store, agent, name)
    fresh = store.value(
        """SELECT count(*) FROM feed INDEXED BY feed_waiting WHERE waiting AND session = ?1
        AND id > (SELECT extracted FROM sessions WHERE id = ?1)""",
        (session,),
    )
    if fresh >= _ENOUGH_FOR_A_TURN or (not store.settings.has_model and _is_marked(store, session)):
        tasks.add(store, tasks.TURN, session)
    turns = store.state("turns") + 1
    store.set_state("turns", turns)
    if claim_due_run(store):
        tasks.add(store, tasks.DUE)
    elif turns % _TIDY_EVERY == 0:
        tasks.add(store, tasks.TIDY)


def _is_marked(store: Store, session: int | None) -> bool:
    """A rough look for what the rules keep, so that it is there for a session started next."""
    latest = "SELECT text FROM feed WHERE session = ? AND kind = ? ORDER BY id DESC LIMIT 1"
    prompt = (store.value(latest, (session, feed.PROMPT)) or "").lower()
    return any(word in prompt for word in _MARKS)


def at_start(store: Store, agent: str, name: str) -> None:
    """Queue a search for unsaved sessions, if there can be any."""
    session = sessions.number(store, agent, name)
    if session == 1 or sessions.unsaved(store, session, 1):
        tasks.add(store, tasks.FIND_UNSAVED, session)


def has_work(store: Store) -> bool:
    return any(task.failures < tasks.MOST_FAILURES for task in tasks.queued(store))


def report_killed(store: Store) -> list[Entry]:
    """A task that was started while no job runs was killed half way. It will be done again."""
    killed = [task for task in tasks.queued(store) if task.started]
    if not killed or lock.is_held(store):
        return []
    for task in killed:
        tasks.mark_started(store, task, False, failed=True)
    entry = killed_entry(killed[0], untold=False)
    feed.append(store, entry)
    return [entry]


def killed_entry(task: tasks.Task, *, untold: bool) -> Entry:
    what = "save" if task.trigger in tasks.EXTRACTIONS else "consolidation"
    text = f"The last {what} was interrupted. Nothing is lost: it is done again."
    return feed.Entry(kind=feed.ANNOUNCE, label="save", text=text, untold=untold)
