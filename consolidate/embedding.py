"""Giving every active memory its vectors.

This has a lock of its own, since a large store takes minutes and the job's tasks must not wait.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing

from ..store import meaning, memories
from ..store.database import Store
from . import lock

_BATCH = 32


def catch_up(store: Store, progress: Callable[[int], object] = lambda _: None) -> int:
    """Returns how many pairs were flagged. What another process is embedding is left to it."""
    if store.settings["meaning"] != "on" or (encoder := meaning.encoder(store)) is None:
        return 0
    from ..store import vectors
    from . import rewordings

    for own in store.layers:
        if own.exists and (held := lock.acquire(own, 0.05, "vectors.lock")):
            with closing(held):
                while ids := vectors.lacking(own):
                    for start in range(0, len(ids), _BATCH):
                        store.load_settings()
                        if store.settings["meaning"] != "on" or not os.path.exists(own.path):
                            return 0
                        few = memories.by_ids(own, ids[start : start + _BATCH])
                        vectors.keep(own, [(one, vectors.embed(encoder, one)) for one in few])
                        progress(len(few))
    return sum(rewordings.nominate(store, own) for own in store.layers if own.exists)
