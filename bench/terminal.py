"""Running a full-screen program in a pseudo-terminal, and noting when it draws what."""

import codecs
import os
import re
import select
import subprocess
import termios
from collections.abc import Iterator
from contextlib import contextmanager

from process import NotDoneError, cpu_ms, now_ms, require
from sandbox import Sandbox

COLUMNS, LINES = 110, 30
_ENVIRONMENT = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
_STYLE = re.compile(r"\x1b\[[\d;]*m")
_CONTROL = re.compile(r"\x1b\[[\d;?<>$]*[A-Za-z]")
_PATIENCE_MS = 15_000
_QUIET = 0.12  # seconds
_QUIET_CPU_MS = 4


class Terminal:
    def __init__(self, pid: int, descriptor: int) -> None:
        self.pid = pid
        self.last_drawn = now_ms()
        self._descriptor = descriptor
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._output = ""

    @property
    def drawn(self) -> str:
        """The text drawn since the last key, with a new line wherever the cursor was moved."""
        return _CONTROL.sub("\n", _STYLE.sub("", self._output))

    def press(self, key: str) -> float:
        """Send a key, and return when that was."""
        self._output, pressed = "", now_ms()
        os.write(self._descriptor, key.encode())
        return pressed

    def wait_for(self, pattern: str) -> float:
        """Return when the pattern was drawn."""
        deadline = now_ms() + _PATIENCE_MS
        while not re.search(pattern, self.drawn):
            require(now_ms() < deadline, f"{pattern!r} was never drawn")
            self._read(_QUIET)
        return self.last_drawn

    def settle(self) -> float:
        """Wait until the program neither draws nor computes, and return when it last drew."""
        deadline = now_ms() + _PATIENCE_MS
        while True:
            cpu = cpu_ms(self.pid)
            if not self._read(_QUIET) and cpu_ms(self.pid) - cpu < _QUIET_CPU_MS:
                return self.last_drawn
            require(now_ms() < deadline, "it never came to rest")

    def watch(self, seconds: float) -> None:
        end = now_ms() + seconds * 1000
        while (left := end - now_ms()) > 0:
            self._read(left / 1000)

    def _read(self, timeout: float) -> bool:
        """Take all that is there to be read, since a program that writes to a full pty waits."""
        before = len(self._output)
        while select.select([self._descriptor], [], [], timeout)[0]:
            try:
                self._output += self._decoder.decode(os.read(self._descriptor, 1 << 16))
            except OSError:
                raise NotDoneError(f"it exited: {self.drawn[-300:]}") from None
            self.last_drawn, timeout = now_ms(), 0
        return len(self._output) > before


@contextmanager
def start(sandbox: Sandbox, command: list[str]) -> Iterator[Terminal]:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (LINES, COLUMNS))
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=sandbox.environment | _ENVIRONMENT,
        cwd=sandbox.project,
        start_new_session=True,
    ) as program:
        os.close(theirs)
        try:
            yield Terminal(program.pid, ours)
        finally:
            program.kill()
            os.close(ours)
