"""Keeping up with the store: a thread watches its folder, and a poll catches what that misses."""

from __future__ import annotations

import threading
from collections.abc import Callable

from .shell import Shell

POLL = 1.0  # seconds
_POLLS_PER_TICK = 10


class Follower:
    """Keeps a shell up to date with its store.

    A front calls `poll` every `POLL` seconds. `on_change` is called from the watching thread, and
    should have the front's own thread run `Shell.catch_up`.
    """

    def __init__(self, shell: Shell, on_change: Callable[[], object]) -> None:
        self.shell = shell
        self._on_change = on_change
        self._polls = 0
        self._watcher: Watcher | None = None

    def stop(self) -> None:
        if self._watcher:
            self._watcher.stop()

    def poll(self) -> None:
        """Watch the right folder, and refresh the shell if anything has changed."""
        shell, folder = self.shell, self.shell.workspace.folder
        self._polls += 1
        if folder != (self._watcher and self._watcher.folder):
            self.stop()
            self._watcher = Watcher(folder, self._on_change) if folder else None
        if shell.poll():
            shell.soon(lambda: shell.update_live(shell.refresh_all))
        elif self._polls % _POLLS_PER_TICK == 0:
            shell.tick()
        shell.page.poll()
        if shell.dialog:
            shell.dialog.keep_draft()


class Watcher:
    """A thread that calls `changed` whenever a file in a folder changes."""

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
            # With a shorter step it wakes before a commit's rows can be read, and idles at a cost.
            for _ in watch(
                self.folder,
                watch_filter=None,
                step=25,
                debounce=100,
                stop_event=self._stop,
                raise_interrupt=False,
            ):
                self._changed()
        except (OSError, RuntimeError):
            pass  # The folder is gone, or the system has no watches left. Polling goes on.
