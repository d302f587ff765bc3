"""One reader for each family of transcript formats."""

from collections.abc import Iterator
from importlib import import_module

from ..sources import reader_of
from ..transcript import INACCESSIBLE, Batch, Cursor, Session
from .drivers import session_name


def read_file(agent: str, path: str, cursor: Cursor | None = None) -> Iterator[Batch]:
    """What a transcript or store holds beyond the cursor of the last batch that was kept.

    Bad input never raises: it shows in a batch's `unread` and `problem`.
    """
    module, name = reader_of(agent, path).split(".")
    reader = getattr(import_module(f".{module}", __name__), name)
    cursor = cursor or Cursor()
    try:
        for batch in reader.batches(agent, path, cursor):
            cursor = batch.cursor
            yield batch
    except OSError:
        yield Batch(Session(agent, session_name(path)), [], cursor, problem=INACCESSIBLE)
