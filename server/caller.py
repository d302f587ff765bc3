"""Who calls a tool, and in which project."""

from dataclasses import dataclass

from ..store.database import Store
from ..store.journal import Author


@dataclass(frozen=True)
class Caller:
    store: Store
    author: Author
