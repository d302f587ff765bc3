"""JSON through SQLite, since importing `json` would cost a hook a third of its time."""

from __future__ import annotations

import apsw

from .engine import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def loads(text: str) -> Any:
    """Parse JSON. Raises ValueError if it is malformed or nested about 1,000 deep."""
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
