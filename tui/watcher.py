"""A thread that says when a project's folder has changed. That is a hint: the deck also polls."""

from __future__ import annotations

import threading
from collections.abc import Callable


class Watcher:
    def __init__(self, folder: str, changed: Callable[[], object]) -> None:
        self.folder = folder
        self._changed = changed
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(1)

    def _watch(self) -> None:
        from watchfiles import watch

        try:
            # With a shorter step it wakes before a commit's rows can be read.
            for _ in watch(
                self.folder,
                watch_filter=None,
                recursive=False,
                step=20,
                debounce=100,
                stop_event=self._stop,
                raise_interrupt=False,
            ):
                self._changed()
        except (OSError, RuntimeError):
            pass  # the folder is gone, or the system has no watches left; polling carries on
