"""Following a session's turns as a tree, to tell which of them the user took back."""

from bisect import bisect_right
from zlib import crc32

from memdeck.history.sources.transcript import Event

_ROOT = 0
_UNKNOWN = -1


class RewoundError(Exception):
    """A rewind reaches events that have been handed over, so the file must be read again."""


class Turns:
    """The turns of one pass over a file. Those that do not lead to the present were taken back.

    Turn 0 is all that comes before the pass's first prompt. `last_record` is that of the pass which
    this one goes on from.
    """

    def __init__(self, last_record: int | None = None) -> None:
        self.path = [_ROOT]
        """The turns that lead to the present."""
        self._parents = [_ROOT]
        # The events from position `_starts[n]` up to the next start belong to turn `_owners[n]`.
        self._starts, self._owners = [0], [_ROOT]
        self._turn_of: dict[str, int] = {}
        self._resumed_after = last_record
        self._latest = ""

    @property
    def last_record(self) -> int:
        """A checksum of the latest record's id, by which the next pass knows that it follows on."""
        return _checksum(self._latest) if self._latest else self._resumed_after or 0

    def begin(self, position: int) -> int:
        """Start a turn after the present one, and return its number."""
        self._parents.append(self.path[-1])
        self.path.append(turn := len(self._parents) - 1)
        self._starts.append(position)
        self._owners.append(turn)
        return turn

    def note(self, record: str, turn: int) -> None:
        """Remember the turn to which a record belongs."""
        self._turn_of[record] = turn
        self._latest = record

    def is_known(self, record: str) -> bool:
        return record in self._turn_of

    def of(self, record: str) -> int:
        """The turn of a record. One that the file lacks is taken to be in the present turn."""
        if (turn := self._turn_of.get(record)) is not None:
            return turn
        if self._resumed_after is None:
            return self.path[-1]
        return _ROOT if _checksum(record) == self._resumed_after else _UNKNOWN

    def before_all(self) -> int:
        """The turn that a session's first prompt follows."""
        return _ROOT if self._resumed_after is None else _UNKNOWN

    def before_last(self, count: int) -> int:
        """The turn that is left as the latest once so many are taken back."""
        return self.path[-count - 1] if count < len(self.path) else self.before_all()

    def go_back(self, turn: int, position: int, at_hand: list[Event]) -> None:
        """Make a turn the present one, and mark the events that have not been handed over yet."""
        if turn == _UNKNOWN:
            raise RewoundError
        before, self.path = set(self.path), [turn]
        while self.path[-1] != _ROOT:
            self.path.append(self._parents[self.path[-1]])
        self.path.reverse()
        changed, first = before ^ set(self.path), position - len(at_hand)
        stretches = zip(self._starts, self._owners, strict=True)
        if any(start < first and owner in changed for start, owner in stretches):
            raise RewoundError
        for event in at_hand:
            if self._owners[bisect_right(self._starts, event.position) - 1] in changed:
                event.taken_back = not event.taken_back
        self._starts.append(position)
        self._owners.append(turn)


def _checksum(record: str) -> int:
    return crc32(record.encode(errors="replace"))
