"""Importing from one file of bytecode, rather than from one file for each module.

Finding, opening and checking a module's own file costs about 0.1 ms, which for a hook's fifty
modules is more than all of its work. A module is taken from the bundle only while its source is
unchanged; any other is imported as usual, and is in the bundle from the next run on.
"""

import builtins
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader
from io import FileIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

Entry = tuple[str, tuple[int, ...], int, int]
"""A source file's path and stamp, and the place and size of its code."""


class _Loader(SourceFileLoader):
    code = b""

    def get_code(self, fullname: str) -> "Any":
        """The bytes are let go, so that the next module's take their place in memory."""
        packed, self.code = self.code, b""
        return marshal.loads(packed) if packed else super().get_code(fullname)


class Bundle:
    def __init__(self, name: str) -> None:
        self._path = os.path.join(_folder(), f"{name}.{sys.implementation.cache_tag}.bundle")
        self._maker = (sys.version, sys.path.copy(), __file__, stamp(__file__))
        """Nothing is taken from a bundle that another installation or interpreter has made."""
        self._missed: list[str] = []
        self._entries: dict[str, Entry] = {}
        self._file: FileIO | None = None
        try:
            self._file = FileIO(self._path)
            self._file.seek(-4, os.SEEK_END)  # the code comes first, then the index, then its place
            self._file.seek(int.from_bytes(self._file.read()))
            maker, entries = marshal.loads(self._file.read())
            if maker == self._maker:
                self._entries = entries
        except (OSError, ValueError, EOFError, TypeError):
            pass
        sys.meta_path.insert(0, self)
        if sys.platform != "win32":  # a child would move this process's place in the file
            os.register_at_fork(after_in_child=self._entries.clear)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        entry = self._entries.get(name)
        if entry is None or stamp(entry[0]) != entry[1]:
            self._missed.append(name)
            return None
        loader = _Loader(name, entry[0])
        loader.code = self._code(entry)
        spec = ModuleSpec(name, loader, origin=entry[0])
        spec.has_location, spec.cached = True, self._path
        if entry[0].endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(entry[0])]
        return spec

    def bypass_importlib(self) -> None:
        """Run bundled modules straight from `import`, which saves a hook 1.5 ms.

        This takes no locks, so it is for a process in which only one thread imports.
        """
        usual, loaded = builtins.__import__, sys.modules

        def direct(
            name: str,
            globals: "Any" = None,
            locals: "Any" = None,
            fromlist: "Any" = (),
            level: int = 0,
        ) -> "ModuleType":
            whole = name
            if level:
                package = globals["__spec__"].parent.rsplit(".", level - 1)[0]
                whole = f"{package}.{name}" if name else package
            module = loaded.get(whole) or self._run(whole)
            if module and fromlist:
                names = vars(module)
                for part in fromlist:
                    if part not in names and not self._run(f"{whole}.{part}"):
                        break
                else:
                    return module
            return usual(name, globals, locals, fromlist, level)

        builtins.__import__ = direct

    def _run(self, name: str) -> "ModuleType | None":
        """Load a module, or leave to importlib one that the bundle does not have as it is now."""
        package, _, own = name.rpartition(".")
        parent = package and (sys.modules.get(package) or self._run(package))
        if parent is None or name in sys.modules or not (spec := self.find_spec(name, None)):
            return None
        assert isinstance(spec.loader, _Loader)
        module = sys.modules[name] = type(sys)(name)
        module.__spec__, module.__loader__, module.__file__ = spec, spec.loader, spec.origin
        module.__package__ = spec.parent
        if spec.submodule_search_locations:
            module.__path__ = spec.submodule_search_locations
        try:
            exec(spec.loader.get_code(name), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        if parent:
            setattr(parent, own, sys.modules[name])
        return sys.modules[name]

    def save(self) -> None:
        """Add what was imported as usual, if there is any and the folder can be written."""
        loaders = (getattr(sys.modules.get(name), "__loader__", None) for name in self._missed)
        fresh = [loader for loader in loaders if type(loader) is SourceFileLoader]
        if not fresh:
            return
        from ..store.files import replace_file

        try:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            if not os.access(os.path.dirname(self._path), os.W_OK):
                return
            modules = {
                name: (*entry[:2], self._code(entry)) for name, entry in self._entries.items()
            }
            for loader in fresh:
                before = stamp(loader.path)  # first, so that an edit meanwhile is a change
                code = marshal.dumps(loader.get_code(loader.name))
                modules[loader.name] = (loader.path, before, code)
            codes, index = bytearray(), {}
            for name, (*source, code) in modules.items():
                index[name] = (*source, len(codes), len(code))
                codes += code
            self._entries.clear()
            if self._file:
                self._file.close()  # or Windows would not replace it
            content = codes + marshal.dumps((self._maker, index)) + len(codes).to_bytes(4)
            replace_file(self._path, bytes(content), 0o644)
        except (OSError, ImportError, SyntaxError):
            pass

    def _code(self, entry: Entry) -> bytes:
        """Read on demand, so that what a rare run has added costs the usual one nothing."""
        assert self._file
        self._file.seek(entry[2])
        return self._file.read(entry[3])


def _folder() -> str:
    """Beside the source or, if that cannot be written, in the user's cache."""
    package = os.path.dirname(__file__)
    beside = os.path.join(package, "__pycache__")
    if os.access(beside, os.W_OK) or (os.access(package, os.W_OK) and not os.path.lexists(beside)):
        return beside
    for cache in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(cache):  # a relative one would take code from the work tree
            return os.path.join(cache, "memdeck", package.replace(os.sep, "-")[-100:])
    return beside


def stamp(path: str) -> tuple[int, ...]:
    """Some installers give every file the same time, so the inode counts too."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
