"""The library behind the search index: tantivy, or a stand-in where that has no wheel."""

from typing import TYPE_CHECKING

try:
    import tantivy as tantivy

    FORMAT, HEAD = "index-1-", "meta.json"  # another number makes every index be built again
except ModuleNotFoundError:
    if not TYPE_CHECKING:
        from . import plain_index as tantivy

        FORMAT, HEAD = "index-plain-1-", tantivy.FILE
