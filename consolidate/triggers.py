"""What work each moment of a session calls for. A hook runs this, so it only queues."""

from __future__ import annotations

import os

from ..store import clock, feed, sessions, tasks
from ..store.files import history_path
from ..text.secret_values import CUT
from . import lock
from .backlog import claim_due_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.database import Store
    from ..store.feed import Entry

_ENOUGH_FOR_A_TURN = 3
_TIDY_EVERY = 5
_SHORTEST_CUT = 1_900  # a prompt is cut to 2,000 characters, and then stripped
_BETWEEN_REFRESHES = 5 * clock.MINUTE
_MARKS = (
    *("remember", "keep in mind", "forget", "note for", "from now on", "going forward"),
    *("decided", "agreed", "settled on", "记住", "記住", "记得", "决定", "決定", "以后", "以後"),
    *("从现在", "從現在", "覚えて", "今後", "これから", "決め", "ことにし", "앞으로"),
)


def after_turn(store: Store, agent: str, name: str) -> None:
    session = sessions.number(store, agent, name)
    _note_no_model(store)
    fresh = store.value(
        """SELECT count(*) FROM feed INDEXED BY feed_waiting WHERE waiting AND session = ?1
        AND id > (SELECT extracted FROM sessions WHERE id = ?1)""",
        (session,),
    )
    by_rules = not store.settings.has_model_for(agent)
    if fresh >= _ENOUGH_FOR_A_TURN or (by_rules and _is_marked(store, session)):
        tasks.add(store, tasks.TURN, session)
    turns = store.state("turns") + 1
    store.set_state("turns", turns)
    if claim_due_run(store):
        tasks.add(store, tasks.DUE)
    elif turns % _TIDY_EVERY == 0:
        tasks.add(store, tasks.TIDY)


def _is_marked(store: Store, session: int | None) -> bool:
    """A rough look for what the rules keep, so that it is there for a session started next."""
    prompts = store.column(
        """SELECT text FROM feed WHERE session = ?1 AND kind = ?2
        AND id > (SELECT extracted FROM sessions WHERE id = ?1) ORDER BY id DESC LIMIT 5""",
        (session, feed.PROMPT),
    )
    said = " ".join(prompts).lower()
    return any(word in said for word in _MARKS) or any(map(is_cut, prompts))


def is_cut(prompt: str) -> bool:
    """Whether a recorded prompt lacks its middle, where a mark may have been."""
    return len(prompt) >= _SHORTEST_CUT and CUT in prompt


def _note_no_model(store: Store) -> None:
    if not store.settings.has_model:
        store.set_state("no model through", store.value("SELECT max(id) FROM sessions") or 0)


def predates_model(store: Store, session: int) -> bool:
    """Whether a session's work was done before a back end was chosen, as far as can be told."""
    return session <= store.state("no model through") and not store.value(
        "SELECT 1 FROM feed WHERE session = ? AND waiting = ? LIMIT 1", (session, feed.FOR_MODEL)
    )


def at_start(store: Store, agent: str, name: str) -> None:
    """Queue a search for unsaved sessions, if there can be any."""
    session = sessions.number(store, agent, name)
    _note_no_model(store)
    if session == 1 or sessions.unsaved(store, session, 1):
        tasks.add(store, tasks.FIND_UNSAVED, session)


def freshen_history(store: Store, *, at_once: bool) -> None:
    """Queue reading the agents' new transcripts, if the user has had the history indexed."""
    due = at_once or not 0 <= clock.now() - store.state("history queued") < _BETWEEN_REFRESHES
    if due and os.path.exists(history_path()):
        with store:
            store.set_state("history queued", clock.now())
            tasks.add(store, tasks.HISTORY, with_model=False)


def has_work(store: Store) -> bool:
    return any(task.failures < tasks.MOST_FAILURES for task in tasks.queued(store))


def lacks_vectors(store: Store) -> bool:
    """Whether the job has memories to embed. That needs no task, as the store itself shows it."""
    behind = "SELECT count > (SELECT count(*) FROM vectors) FROM postings WHERE term = ''"
    return store.settings["meaning"] == "on" and any(own.value(behind) for own in store.layers)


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
    what = "save" if task.trigger in tasks.EXTRACTIONS else "background job"
    text = f"The last {what} was interrupted. Nothing is lost: it is done again."
    return feed.Entry(kind=feed.ANNOUNCE, label="save", text=text, untold=untold)


def lacks_backup(store: Store) -> bool:
    """For a project whose hooks queue no work, so that no job would come to take one."""
    is_recent = abs(clock.now() - store.state("backed up")) < clock.DAY
    return not is_recent and bool(store.value("SELECT 1 FROM memories LIMIT 1"))


def embed_later(store: Store) -> None:
    """Start the job if any memory lacks its vectors."""
    if lacks_vectors(store):
        lock.start_job(store)
