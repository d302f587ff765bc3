"""Importing from one file of bytecode, rather than from one file for each module.

Finding, opening and checking a module's own file costs about 0.1 ms, which for a hook's fifty
modules is more than all of its work. A module is taken from the bundle only while its source is
unchanged; any other is imported as usual, and is in the bundle from the next run on.
"""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

Entry = tuple[str, int, int, bytes]
"""A source file's path, time and size, and its code."""


class _Loader(SourceFileLoader):
    code = b""

    def get_code(self, fullname: str) -> "CodeType":
        code: CodeType = marshal.loads(self.code)
        return code


class Bundle:
    def __init__(self, name: str) -> None:
        cache = os.path.join(os.path.dirname(__file__), "__pycache__")
        self._path = os.path.join(cache, f"{name}.{sys.implementation.cache_tag}.bundle")
        self._missed: list[str] = []
        self._entries: dict[str, Entry] = {}
        try:
            with open(self._path, "rb") as file:
                search_path, entries = marshal.loads(file.read())
            if search_path == sys.path:
                self._entries = entries
        except (OSError, ValueError, EOFError, TypeError):
            pass
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        entry = self._entries.get(name)
        if entry is None or _stamp(entry[0]) != entry[1:3]:
            self._missed.append(name)
            return None
        loader = _Loader(name, entry[0])
        loader.code = entry[3]
        spec = ModuleSpec(name, loader, origin=entry[0])
        spec.has_location, spec.cached = True, self._path
        if entry[0].endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(entry[0])]
        return spec

    def save(self) -> None:
        """Add what was imported as usual, if there is any and the folder can be written."""
        loaders = (getattr(sys.modules.get(name), "__loader__", None) for name in self._missed)
        fresh = [loader for loader in loaders if type(loader) is SourceFileLoader]
        if not (fresh and os.access(os.path.dirname(self._path), os.W_OK)):
            return
        from ..store.files import replace_file

        try:
            for loader in fresh:
                stamp = _stamp(loader.path)  # first, so that an edit meanwhile shows as a change
                code = marshal.dumps(loader.get_code(loader.name))
                self._entries[loader.name] = (loader.path, *stamp, code)
            replace_file(self._path, marshal.dumps((sys.path, self._entries)), 0o644)
        except (OSError, ImportError, SyntaxError):
            pass


def _stamp(path: str) -> tuple[int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return -1, -1
    return status.st_mtime_ns, status.st_size
