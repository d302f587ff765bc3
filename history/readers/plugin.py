"""Running the reader of another package, so that its faults cost only its own files."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from memdeck.history.readers.base.drivers import Document, Lines
from memdeck.history.readers.base.files import UnreadableError, within_size_limit
from memdeck.history.sources import plugins
from memdeck.history.sources.transcript import BROKEN, Batch, Cursor
from memdeck.store.limits import TooLargeError
from memdeck.store.log import log_failure


class PluginReader:
    """The reader for any agent that a plug-in adds."""

    def batches(self, agent: str, path: Path, cursor: Cursor) -> Iterator[Batch]:
        batches = _batches(agent, path, cursor)
        while True:
            try:
                # Standard output may be JSON, or an agent's connection.
                with redirect_stdout(sys.stderr):
                    batch = next(batches, None)
            except (OSError, TooLargeError):
                raise
            except (Exception, SystemExit) as error:
                log_failure(error)
                raise UnreadableError(BROKEN) from error
            if batch is None:
                return
            yield batch


def _batches(agent: str, path: Path, cursor: Cursor) -> Iterator[Batch]:
    reader = plugins.load(agent)
    if reader.read_record:
        yield from Lines(reader.read_record).batches(agent, path, cursor)
    elif reader.read_file:
        yield from Document(reader.read_file).batches(agent, within_size_limit(path), cursor)
