"""Reading many transcripts at once, in a process for each core.

A worker reports after every batch, so it dies of a broken pipe soon after its parent does.
"""

import gc
import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Sequence
from itertools import chain
from queue import SimpleQueue
from threading import Thread

from ..store.children import WINDOWLESS
from ..store.errors import MemdeckError, explain
from ..store.files import history_path
from .database import connect
from .sources import Source

_COMMAND = [sys.executable, "-I", "-c", "from memdeck.history.workers import main; main()"]
_MOST = 8  # more would wait for the one writer
_COLLECT_EVERY = 100_000  # objects; a batch makes many, and hardly any cycles

Advance = tuple[Source, int | None, int | None]
"""How many of a file's bytes are read, or None when all are; and the newest block by then."""


def read(sources: Sequence[Source]) -> Generator[Advance]:
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    waiting = deque(sources)
    reports: SimpleQueue[Advance | MemdeckError | None] = SimpleQueue()
    workers = [_start() for _ in range(min(cores, _MOST, len(sources)))]
    threads = [Thread(target=_drive, args=(worker, waiting, reports)) for worker in workers]
    try:
        for thread in threads:
            thread.start()
        for _ in threads:
            for report in iter(reports.get, None):
                if isinstance(report, MemdeckError):
                    raise report
                yield report
    finally:
        waiting.clear()
        for worker in workers:
            worker.kill()
        for thread in threads:
            thread.join()


def main() -> None:
    from ..text.redact import screen_with
    from .ingest import Reader

    gc.set_threshold(_COLLECT_EVERY)
    try:
        from ..text.secret_screen import Screen

        screen_with(Screen())
        reader = Reader(db := connect(history_path()))
        for line in sys.stdin:
            for done in chain(reader.read(Source(**json.loads(line))), [None]):
                block = db.value("SELECT coalesce(max(id), 0) FROM blocks")
                print(json.dumps({"done": done, "block": block}), flush=True)
    except Exception as error:
        if not isinstance(error, BrokenPipeError):
            problem = explain(error)
            print(json.dumps([problem.cause, problem.remedy]), flush=True)


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=WINDOWLESS,
    )


def _drive(
    worker: subprocess.Popen[bytes],
    waiting: deque[Source],
    reports: SimpleQueue[Advance | MemdeckError | None],
) -> None:
    assert worker.stdin and worker.stdout
    try:
        with worker:
            while True:
                source = waiting.popleft()
                worker.stdin.write(json.dumps(vars(source)).encode() + b"\n")
                worker.stdin.flush()
                while isinstance(reply := json.loads(worker.stdout.readline()), dict):
                    reports.put((source, reply["done"], reply["block"]))
                    if reply["done"] is None:
                        break
                else:
                    reports.put(MemdeckError(*reply))
    except IndexError:
        pass
    except (OSError, ValueError):
        reports.put(MemdeckError("A process that read transcripts died.", "Run this again."))
    finally:
        reports.put(None)
