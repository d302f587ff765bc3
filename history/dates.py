"""The stretch of time that a query names, in English or as an ISO date.

Without datetime, whose import would be a tenth of what a search adds to a command.
"""

from __future__ import annotations

import time

from ..store import clock
from ..store.errors import MemdeckError

_MONTHS = """january february march april may june july august september october november
    december""".split()
_MONTH = {name[:size]: at for at, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_LEADS = frozenset("in during of since early late mid last from on".split())
_YEARS = 10
_AGES = {"min": clock.MINUTE, "h": clock.HOUR}  # not "m", which could be minutes or months
_AGES |= {unit: days * clock.DAY for unit, days in {"d": 1, "w": 7, "mo": 30, "y": 365}.items()}

Span = tuple[float, float]


def since(text: str) -> float:
    """The start of `2026-03-01`, `3 March`, `yesterday`, or an age such as `12h`, `7d` or `2w`."""
    text = text.strip().lower()
    number = text.rstrip("abcdefghijklmnopqrstuvwxyz")
    if number.isdecimal() and len(number) < 7 and text[len(number) :] in _AGES:
        return clock.now() - int(number) * _AGES[text[len(number) :]]
    if text[:4].isdecimal() and text[4:5] in ("-", "/"):
        text = text.replace("/", "-")
        if len(text) >= len("2026-03-01"):  # whole, so that a time of day counts
            from datetime import datetime

            try:
                return datetime.fromisoformat(text.upper()).timestamp()
            except (ValueError, OverflowError, OSError):
                raise _no_date(text) from None
    if spans := named_in(f"since {text}"):
        return spans[0][0]
    raise _no_date(text)


def _no_date(text: str) -> MemdeckError:
    return MemdeckError(
        f"{text!r} is not a date.", "Write 2026-03-01, or an age: 30min, 12h, 7d, 2w, 3mo."
    )


def named_in(query: str) -> list[Span]:
    """Latest first. A month without a year stands for that month of each recent year."""
    words = [word.strip(",.?!;:()\"'") for word in query.lower().replace("mid-", "mid ").split()]
    today = time.localtime(clock.now())
    for read in (_iso, _with_month, _relative, _year):
        for at in range(len(words)):
            if spans := read(words, at, today):
                return spans
    return []


def _iso(words: list[str], at: int, today: time.struct_time) -> list[Span]:
    parts = words[at][:10].split("-")
    if len(parts) in (2, 3) and _is_year(parts[0]) and all(map(str.isdecimal, parts)):
        return _stretch(*map(int, parts))
    return []


def _with_month(words: list[str], at: int, today: time.struct_time) -> list[Span]:
    if not (month := _MONTH.get(words[at])):
        return []
    before = [word for word in words[max(at - 2, 0) : at] if word != "of"][-1:] or [""]
    after = [*words[at + 1 : at + 3], "", ""]
    day = _day(after[0]) or _day(before[0])
    if year := next(filter(_is_year, after[: 1 + bool(_day(after[0]))]), ""):
        return _stretch(int(year), month, day)
    if not (day or (at and words[at - 1] in _LEADS)):  # "it may fail"
        return []
    latest = today.tm_year - ((month, day) > today[1:3])
    return [span for back in range(_YEARS) for span in _stretch(latest - back, month, day)]


def _relative(words: list[str], at: int, today: time.struct_time) -> list[Span]:
    word, second, third = [*words[at : at + 3], "", ""][:3]
    unit = _UNITS.get(second.removesuffix("s"), 0)
    if word in ("today", "yesterday"):
        first = last = int(word == "yesterday")
    elif word in ("last", "on", "since") and second in _WEEKDAYS:
        first = last = (today.tm_wday - _WEEKDAYS.index(second) - 1) % 7 + 1
    elif word in ("last", "this", "past") and unit:
        first, last = unit * (2 if word == "last" else 1), 0
    elif third == "ago" and unit and (number := _NUMBERS.get(word) or _day(word)):
        first, last = unit * number + unit // 2, unit * number - unit // 2
    else:
        return []
    midnight = _midnight(*today[:3])
    return [(midnight - first * clock.DAY, midnight - (last - 1) * clock.DAY)]


def _year(words: list[str], at: int, today: time.struct_time) -> list[Span]:
    if at and words[at - 1] in _LEADS and _is_year(words[at]):
        return [(_midnight(int(words[at]), 1, 1), _midnight(int(words[at]) + 1, 1, 1))]
    return []


def _stretch(year: int, month: int, day: int = 0) -> list[Span]:
    """That day or, without one, that month. Nothing for 31 February."""
    start = _midnight(year, month, day or 1)
    end = _midnight(year, month, day + 1) if day else _midnight(year, month + 1, 1)
    return [(start, end)] if time.localtime(start + clock.HOUR)[:2] == (year, month) else []


def _day(word: str) -> int:
    digits = word.rstrip("stndrh")
    return int(digits) if digits.isdecimal() and len(digits) <= 2 else 0


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdecimal() and word.startswith("20")


def _midnight(year: int, month: int, day: int) -> float:
    """A day or month past the last one runs on into the next."""
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1))
