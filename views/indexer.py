"""Indexing the history in a thread, so that searching goes on meanwhile."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from ..store.errors import explain
from .styled import Line, bar

if TYPE_CHECKING:
    from ..history.indexing import Progress

_LAST_MOMENT = 0.3


class _StoppedError(Exception):
    pass


class Indexer:
    def __init__(self) -> None:
        self.state: Line = []
        """How far it is, or why it failed."""
        self.revision = 0
        """Rises when there may be more to find."""
        self._thread: threading.Thread | None = None
        self._stopping = False

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self, checkout: str) -> None:
        if not self.running:
            self._thread = threading.Thread(target=self._run, args=(checkout,), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """It need not end cleanly: what is left is indexed the next time."""
        self._stopping = True
        self.wait(_LAST_MOMENT)

    def wait(self, seconds: float = 10) -> None:
        if self._thread:
            self._thread.join(seconds)

    def _run(self, checkout: str) -> None:
        from ..history.indexing import refresh

        self.state = [("indexing…", "accent")]
        try:
            refresh(self._show, wait=False, projects=[checkout])
            self.state = []
        except _StoppedError:
            return
        except Exception as error:
            self.state = [(explain(error).cause, "bad")]
        self.revision += 1

    def _show(self, progress: Progress) -> None:
        if self._stopping:
            raise _StoppedError
        files = f" {progress.files:,}/{progress.total_files:,} files"
        self.state = [("indexing ", "accent"), *bar(progress.done, progress.total), (files, "dim")]
        self.revision += 1
