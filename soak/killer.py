"""Sending SIGKILL to a command at a random one of the calls by which it changes or locks files.

A kill after a random delay would nearly always land in Python's start-up, so strace delivers it.
"""

import re
import signal
from collections import Counter

from lab import Site, UnavailableError, program
from process import require

_CALLS = "/^(p?write(64)?|f(data)?sync|rename.*|unlink.*|ftruncate|mkdir.*|fcntl)$"


class Killer:
    def __init__(self, site: Site) -> None:
        self._site, self._trace = site, site.home / "trace"
        self._strace = [program("strace"), "-f", "-qq", "-o", str(self._trace), f"--trace={_CALLS}"]
        if site.attempt([*self._strace, program("true")])[0]:
            raise UnavailableError("strace may not trace here.")
        self._calls: Counter[str] = Counter()
        """How often one thread made each call, in the last run that came to its end."""
        self.kills = 0

    def survives(self, command: list[str], stdin: str = "") -> bool:
        """The first run is not killed, nor one that makes fewer calls than the last did."""
        aim = []
        if self._calls:
            weights = [count**0.5 for count in self._calls.values()]
            [call] = self._site.chance.choices(list(self._calls), weights)
            when = self._site.chance.randint(1, self._calls[call])
            aim = [f"--inject={call}:signal=KILL:when={when}"]
        status, printed = self._site.attempt([*self._strace, *aim, *command], stdin)
        if status == -signal.SIGKILL:
            self.kills += 1
            return False
        require(not status, f"after {self.kills} kills, exit {status}: {printed[-500:]}")
        made = Counter(re.findall(r"^(\d+) +(\w+)\(", self._trace.read_text(), re.MULTILINE))
        self._calls = Counter({call: count for (_, call), count in made.most_common()[::-1]})
        return True
