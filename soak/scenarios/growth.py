"""Many events, and many rebuilds of the search index, take no more room than their text needs."""

from collections.abc import Iterator
from pathlib import Path

from audit import audit
from lab import Lab
from process import require

_HOOKS = """
import sys
from memdeck.hooks.dispatch import dispatch
for line in sys.stdin.buffer:
    dispatch("claude", line)
"""


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    site.events += (f"echo {site.fact()}" for _ in range(lab.count(10_000, 20)))
    site.succeed(
        [site.installed.python, "-I", "-c", _HOOKS], "\n".join(map(site.tool_call, site.events))
    )
    for number in range(10):
        site.converse(f"past-{number}", lab.count(1000, 10))
    sizes = []
    for _ in range(rebuilds := lab.count(20, 2)):
        site.memdeck("history", "index", "--rebuild")
        sizes.append(_size(site.data / "history"))
    require(max(sizes) < 2 * sizes[0], f"the history grew: {sizes}")
    yield f"{rebuilds} rebuilds: the history went from {sizes[0]:,} to {sizes[-1]:,} bytes."
    yield audit(site)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
