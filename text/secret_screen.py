"""Ruling out, in one native pass over a text, the redaction rules that cannot find anything in it.

Each rule has triggers, one of which is in every text where it finds a credential. Compiling them
costs as much as redacting a few megabytes, so only a process that reads in bulk does it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import hyperscan

from . import credentials as known
from . import secret_idioms as idioms
from . import secret_places as places
from . import secret_shapes as shapes
from .redact import RULES
from .secret_languages import translated_names
from .secret_manifests import manifest_values

if TYPE_CHECKING:
    from .redact import Rule

_NAME = f"[{re.escape(known.URL_SAFE)}]*"
_NAME_END = f"[{re.escape(places.NAME_TAIL)}]*(?:[^{re.escape(known.URL_SAFE)}]|$)"


class Screen:
    """Gives the rules worth trying on a text. One thread at a time may use it."""

    def __init__(self) -> None:
        triggers = _triggers()
        self._keys: list[Rule | str] = [*RULES, *known.NAME_HINTS]
        pairs = [(n, text.encode()) for n, key in enumerate(self._keys) for text in triggers[key]]
        numbers, patterns = zip(*pairs, strict=True)
        self._database = hyperscan.Database()
        self._database.compile(patterns, numbers, flags=hyperscan.HS_FLAG_SINGLEMATCH)

    def __call__(self, text: str) -> list[Rule]:
        found: list[Rule | str] = []
        self._database.scan(text.encode(), self._note, context=found)
        if not found:
            return []
        rules = [key for key in found if not isinstance(key, str)]
        hints = tuple(key for key in found if isinstance(key, str))
        return [*rules, partial(places.named_values, hints=hints)] if hints else rules

    def _note(self, number: int, _start: int, _end: int, _flags: int, found: Any) -> None:
        found.append(self._keys[number])


def _triggers() -> dict[Rule | str, list[str]]:
    """Patterns by rule. Those of `named_values` are by hint, which spares it the other hints."""
    prefixed = (*known.TOKENS.values(), *known.WEBHOOKS.values())
    return {
        shapes.shaped_tokens: _exact(
            known.WEB_TOKEN,
            *(prefix for prefixes, _, _ in prefixed for prefix in prefixes.split()),
            *(mark for mark, *_ in known.MARKED.values()),
        )
        + [f"_[{known.BASE62}]{{{known.SHORTEST_BODY}}}"]
        + [
            f"{_one_of(prefixes.split())}[{re.escape(alphabet)}]{{{known.SHORTEST_BODY}}}"
            for prefixes, alphabet, _ in known.LONE_TOKENS.values()
        ],
        manifest_values: [rf"""kind[\\"']*:[\\"' ]*{known.MANIFEST_KIND}"""],
        shapes.private_keys: _exact(known.KEY_LABEL),
        places.command_passwords: _exact(*known.PASSWORD_FLAGS),
        idioms.sql_passwords: _any_case(known.SQL_IDENTIFIED, known.SQL_SET_PASSWORD),
        idioms.login_pairs: [
            rf"""{word}{_NAME}[\\"' =:]*[(\[]""" for word in _any_case(*known.LOGIN_WORDS)
        ],
        idioms.piped_passwords: _exact(*known.PASSWORD_READERS),
        idioms.pgpass_passwords: [r":(?:[0-9]{4,5}|\*):"],
        translated_names: _any_case(*known.LATIN_PASSWORD_NAMES)
        + _exact(*known.PASSWORD_NAMES, *known.TOKEN_NAMES),
        places.url_passwords: ["://"],
        places.cookies: [r"""(?i)cookie[\\"']*(?::| ['"])"""],
        places.named_values: [],
        **{hint: [_name_with(hint)] for hint in known.NAME_HINTS},
    }


def _name_with(hint: str) -> str:
    """From a hint to the end of its name, whose ending may hold or overlap the hint."""
    rests = {
        ending[at:]
        for ending in places.NAME_ENDINGS
        for at in range(1, len(ending) + 1)
        if ending[:at].endswith(hint) or hint.endswith(ending[:at])
    }
    return f"(?i){hint}(?:{_NAME}{_one_of(places.NAME_ENDINGS)}|{_one_of(rests)}){_NAME_END}"


def _exact(*texts: str) -> list[str]:
    return [re.escape(text) for text in texts]


def _any_case(*texts: str) -> list[str]:
    return [f"(?i){pattern}" for pattern in _exact(*texts)]


def _one_of(texts: Iterable[str]) -> str:
    return f"(?:{'|'.join(_exact(*sorted(texts)))})"
