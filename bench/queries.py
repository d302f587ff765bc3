"""The searches that commands and MCP tools are timed on."""

from collections.abc import Callable
from dataclasses import dataclass

from process import require
from workbench import Site

_COMMON = ("test", "file", "return", "check", "string")  # each is in about a tenth of the memories


@dataclass(frozen=True)
class Search:
    words: str
    finds: bool = True

    def check(self, printed: str) -> None:
        found = any(line.startswith(("#", "- #")) for line in printed.splitlines())
        require(found == self.finds, f"{self.words!r} found {'a' if found else 'no'} memory")


def question(site: Site) -> str:
    """About one memory, with words in it that the memory lacks."""
    words = site.prose.rarest(site.pick().text, 3)
    return f"why did we decide to change the {' and the '.join(words)} last week?"


def _cjk(site: Site) -> Search:
    runs = [run for run in site.pick(cjk=True).text.rstrip("。").split() if not run.isascii()]
    return Search(max(runs, key=len)[:4])


SEARCHES: dict[str, Callable[[Site], Search]] = {
    "rare word": lambda site: Search(site.prose.rarest(site.pick().text, 1)[0]),
    "common word": lambda site: Search(site.prose.random.choice(_COMMON)),
    "question": lambda site: Search(question(site)),
    "CJK": _cjk,
    "no hit": lambda site: Search(site.prose.foreign(1)[0], finds=False),
}
