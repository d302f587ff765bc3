"""One reader for each family of transcript formats."""

import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memdeck.history.readers.base.files import UnreadableError, session_name
from memdeck.history.readers.base.values import MALFORMED
from memdeck.history.sources.discovery import discover, reader_of
from memdeck.history.sources.transcript import (
    BROKEN,
    EMPTY,
    INACCESSIBLE,
    TOO_LARGE,
    Batch,
    Cursor,
    Event,
    Problem,
    TranscriptSession,
)
from memdeck.store.limits import TooLargeError

from .registry import load


def read_file(agent: str, path: str, cursor: Cursor | None = None) -> Iterator[Batch]:
    """What a transcript or store holds beyond the cursor of the last batch that was kept.

    Bad input never raises: it shows in a batch's `unread` and `problem`. Records that name an
    excluded folder as their own are left out.
    """
    reader = load(reader_of(agent, path))
    file, cursor = Path(path).absolute(), cursor or Cursor()
    problem: Problem
    try:
        found = file.stat()
        if not (found.st_size or stat.S_ISDIR(found.st_mode)):
            raise UnreadableError(EMPTY)
        for batch in reader.batches(agent, file, cursor):
            cursor = batch.cursor
            yield batch
        return
    except UnreadableError as error:
        problem = error.problem
    except TooLargeError:
        problem = TOO_LARGE
    except OSError:
        problem = INACCESSIBLE
    except MALFORMED:
        problem = BROKEN
    yield Batch(TranscriptSession(agent, session_name(file)), [], cursor, problem=problem)


def read_stored(agent: str, session: str) -> list[Event]:
    """The events of one session, from the first of the agent's databases that has it."""
    from .base.sqlite import SqliteFile  # imported late, as most readers need no SQLite

    for source in discover([agent]):
        if isinstance(reader := load(reader_of(agent, source.path)), SqliteFile):
            with suppress(UnreadableError, OSError, *MALFORMED):
                batches = reader.only(session).batches(agent, Path(source.path), Cursor())
                if events := [event for batch in batches for event in batch.events]:
                    return events
    return []
