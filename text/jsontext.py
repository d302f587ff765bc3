"""JSON through SQLite, since importing `json` would cost a hook a third of its time."""

from __future__ import annotations

import apsw

from .engine import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONG = 50_000  # characters, from which loading json's scanner pays


class _Options:
    strict, parse_int, parse_float, parse_constant = True, int, float, float

    def __getattr__(self, hook: str) -> None:
        """No hook is set, whichever ones this version of Python asks for."""


def _scan(text: str) -> tuple[Any, int]:
    """json's own scanner, five times as fast as SQLite, without the package around it."""
    from _json import make_scanner

    options: Any = _Options()
    return make_scanner(options)(text, 0)


def loads(text: str) -> Any:
    """Parse JSON. Raises ValueError if it is malformed or nested about 1,000 deep."""
    if len(text) > _LONG:
        try:
            value, end = _scan(text)
            if not text[end:].strip():
                return value
        except (ValueError, StopIteration, RecursionError, SystemError):
            pass  # the last is how it fails while `json` is not loaded; what follows says why
    try:
        return apsw.jsonb_decode(connection.execute("SELECT jsonb(?)", (text,)).get)
    except (apsw.SQLError, ValueError, RecursionError):
        # json names the place of a fault, and reads the half emoji that JavaScript leaves behind
        # when it cuts a string short.
        import json
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def dumps(value: Any) -> str:
    return str(connection.execute("SELECT json(?)", (apsw.jsonb_encode(value),)).get)
