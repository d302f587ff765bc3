"""Reading a hook's payload without ever waiting long for it."""

import _thread
import os
import time

MOST_BYTES = 64 * 1024 * 1024
_SILENCE = 0.3  # seconds without input, after which an open pipe is taken to be finished
_LONGEST = 2.0


def read() -> bytes:
    """What arrives on stdin, up to a little over MOST_BYTES.

    A thread does the reading, because on Windows a pipe cannot be polled.
    """
    chunks: list[bytes] = []
    finished = _thread.allocate_lock()
    finished.acquire()
    _thread.start_new_thread(_pump, (chunks, finished))
    deadline = time.monotonic() + _LONGEST
    seen = 0
    while not finished.acquire(timeout=_SILENCE) and time.monotonic() < deadline:
        complete = bool(chunks) and chunks[-1].rstrip().endswith(b"}")
        if len(chunks) == seen and (complete or time.monotonic() > deadline - _LONGEST / 2):
            break
        seen = len(chunks)
    return b"".join(chunks)


def _pump(chunks: list[bytes], finished: _thread.LockType) -> None:
    size = 0
    try:
        while chunk := os.read(0, 1 << 16):
            if size <= MOST_BYTES:  # the rest is read and dropped, to spare the agent an EPIPE
                chunks.append(chunk)
            size += len(chunk)
    except OSError:
        pass
    finished.release()
