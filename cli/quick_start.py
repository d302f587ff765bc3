"""Importing click without three modules that it loads for features which memdeck does not use.

`inspect`, `uuid` and `datetime` take a sixth of a quick command's time. While click is imported,
each has a stand-in, which loads the real module as soon as anything else is asked of it.
"""

import sys
from importlib import import_module
from types import ModuleType


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):  # the import system's own questions
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def _cleandoc(text: str) -> str:
    """click cleans each option's help, and one plain line needs nothing."""
    plain = text.isprintable() and not text.startswith(" ")
    return text if plain else str(import_module("inspect").cleandoc(text))


def import_click() -> None:
    early = {
        "inspect": {"cleandoc": _cleandoc},
        "datetime": {"datetime": import_module("_datetime").datetime},
        "uuid": {"UUID": object},  # only to annotate a class
    }
    stand_ins = {name: _StandIn(name) for name in early if name not in sys.modules}
    for name, stand_in in stand_ins.items():
        vars(stand_in).update(early[name])
    sys.modules.update(stand_ins)
    try:
        import_module("click")
    finally:
        for name, stand_in in stand_ins.items():
            vars(stand_in).pop("UUID", None)
            if sys.modules.get(name) is stand_in:
                del sys.modules[name]
