"""Which name a memory gets."""

from __future__ import annotations

from . import memories
from .drafts import LONGEST_NAME, file_name, name_for
from .memories import GLOBAL, PRIVATE, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .database import Store


def free_name(store: Store, name: str, scope: str = PRIVATE, *, chosen: bool = False) -> str:
    """The name, with a number added if it is in use.

    Only a `chosen` one may be the same for a project's memory and a global one, which it hides.
    """
    own = store.global_store if scope == GLOBAL else store
    stores = [own] if chosen else store.layers
    name = name if scope == PRIVATE else file_name(name)
    free, number = name, 0
    while any(memories.by_name(each, free) for each in stores) or is_damaged(own, free, scope):
        number = (
            number or (own.value("SELECT max(id) FROM memories") or 1) % memories.GLOBAL_IDS
        ) + 1
        free = f"{name[: LONGEST_NAME - len(str(number)) - 1]}-{number}"
    return free


def inherited_name(olds: list[Memory], text: str) -> str | None:
    """Only a chosen name passes on. One made from the old words could state the old value.

    A file also keeps a made name that still fits, so that git sees an edit.
    """
    for old in olds:
        if not has_made_name(old) or (
            old.scope != PRIVATE and name_for(old.text) == name_for(text)
        ):
            return old.name
    return None


def has_made_name(memory: Memory) -> bool:
    made = name_for(memory.text)
    return memory.name.startswith(made) and not memory.name[len(made) :].strip("-0123456789")


def is_damaged(store: Store, name: str, scope: str) -> bool:
    """Whether a memory file that could not be loaded has the name."""
    damaged = "SELECT 1 FROM files WHERE checkout = ? AND fault != '' AND lower(file) = ?"
    return scope != PRIVATE and bool(store.value(damaged, (store.checkout_key, f"{name}.md")))
