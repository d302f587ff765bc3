"""What a process costs, be it finished or still running."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 300  # seconds, after which a process is taken to hang


class NotDoneError(Exception):
    """The product did not do the work, so its time means nothing."""


@dataclass
class Sample:
    cpu_ms: float
    wall_ms: float
    rss_mb: float
    outcome: str = ""
    """A word on what the product did, where that may differ from run to run."""
    missed: bool = False
    """It did not find what it was meant to. A case fails if its median run could be such a one."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotDoneError(otherwise)


def cpu_ms(pid: int) -> float:
    """Of all threads so far. The id is that of clock_getcpuclockid, which Python lacks."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


def rss_mb(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def now_ms() -> float:
    return time.perf_counter() * 1000
