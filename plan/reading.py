"""Reading a plan: from the refiner's JSON, or by rule from text that is already a list."""

from __future__ import annotations

import re

from ..store.errors import MemdeckError
from ..store.struct import Struct
from ..text import jsontext
from ..text.redact import clean
from .plans import BOXES, DONE, PENDING, Plan, Step, status_named

LONGEST_RAW = 200_000
MOST_STEPS = 200
_LONGEST_FIELD = 2_000
_MOST_BY_RULE = 30
ACTIONS = ("done", "dropped", "merged", "carried")

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"(#{1,6})\s+(.*)|\*\*([^*]+)\*\*:?\s*$")
_ITEM = re.compile(
    r"(?:(?P<number>\d{1,3})(?:[.)]\s+|[、．]\s*)|[-*+•]\s+)"
    r"(?:(?P<box>\[[ xX~!-]\])\s+)?(?P<title>\S.*)"
)
_NUMBERED = re.compile(
    r"(?:(?:step|phase|步骤)\s*\d+\s*[.:：)—-]?|\d+[.)、])\s*(\S.*)", re.IGNORECASE
)
_CRITERIA = re.compile(r"verif|success|acceptance|done when|criteria|验证|验收", re.IGNORECASE)
_STEPS = re.compile(
    r"\bsteps?\b|\btasks?\b|\btodo\b|implementation|\bchanges\b|approach|步骤|实现", re.IGNORECASE
)
_ASIDE = re.compile(
    r"context|background|risk|question|out of scope|non-goal|alternative|option"
    r"|\bfiles\b|\bnotes\b|背景|风险",
    re.IGNORECASE,
)


class Disposition(Struct):
    """What became of an unfinished step of the plan that is being replaced."""

    old_title: str
    action: str
    reason: str


class RefusedPlanError(MemdeckError):
    """Names every gap at once, so that one more attempt can close them all."""

    def __init__(self, gaps: list[str], remedy: str) -> None:
        super().__init__(f"The plan is refused, and nothing has changed: {' '.join(gaps)}", remedy)
        self.gaps = gaps


def clean_raw(raw: str) -> str:
    if len(raw) > LONGEST_RAW:
        raise MemdeckError(
            f"The plan has {len(raw):,} characters; the limit is {LONGEST_RAW:,}.", "Shorten it."
        )
    text = clean("\n".join(raw.removeprefix("\ufeff").splitlines())).strip()
    if not text:
        raise MemdeckError("The plan is empty.", "Give its text.")
    return text


def from_text(raw: str) -> Plan | None:
    """The plan in a text with one list of steps. With none, or several, it needs the refiner."""
    title, sections = "", [("", list[str]())]
    for line in filter(str.strip, _FENCED.sub("", raw).splitlines()):
        if heading := _HEADING.match(line.strip()):
            name = _plain(heading[2] or heading[3] or "")
            title = title or (name if len(sections) == 1 and not _is_section(name) else "")
            sections.append((name, []))
        else:
            sections[-1][1].append(line)
    ordinary = [(name, lines) for name, lines in sections if name == title or not _is_aside(name)]
    steps = _numbered_headings(sections) or _the_list(ordinary, title)
    prose = [
        _plain(line)
        for _, lines in sections
        for line in lines
        if not _ITEM.match(line.strip()) and line[0] not in " \t"
    ]
    if not 1 <= len(steps) <= _MOST_BY_RULE:
        return None
    goal = re.sub(r"(?i)^(plan|goal|目标)\s*[:：]\s*", "", title or next(iter(prose), "")).rstrip(
        ":："
    )
    criteria = [
        item["title"]
        for name, lines in sections
        if name != title and _CRITERIA.search(name) and not _NUMBERED.match(name)
        for item in _items(lines)
    ]
    return Plan(
        goal=(goal if goal.lower() not in ("", "plan") else steps[0].title)[:_LONGEST_FIELD],
        steps=steps,
        success_criteria=[_plain(text)[:_LONGEST_FIELD] for text in criteria[:_MOST_BY_RULE]],
        context=" ".join(prose[0 if title else 1 :])[:300],
        refined_by="rule",
    )


def _is_section(name: str) -> bool:
    return bool(_NUMBERED.match(name)) or (
        len(name.split()) <= 2 and bool(_STEPS.search(name) or _is_aside(name))
    )


def _is_aside(name: str) -> bool:
    return bool(_CRITERIA.search(name) or _ASIDE.search(name))


def _numbered_headings(sections: list[tuple[str, list[str]]]) -> list[Step]:
    titles = [match[1] for name, _ in sections if (match := _NUMBERED.match(name))]
    return (
        [_step(number, title) for number, title in enumerate(titles, 1)] if len(titles) > 1 else []
    )


def _the_list(sections: list[tuple[str, list[str]]], title: str) -> list[Step]:
    lists = [(name, items) for name, lines in sections if (items := _items(lines))]
    if len(lists) > 1:
        lists = [(name, items) for name, items in lists if name != title and _STEPS.search(name)]
    if len(lists) != 1:
        return []
    items = [item for item in lists[0][1] if item["number"]] or lists[0][1]
    return [_step(number, item["title"], item["box"]) for number, item in enumerate(items, 1)]


def _items(lines: list[str]) -> list[re.Match[str]]:
    """The items of the outermost level."""
    found = [
        (len(line) - len(line.lstrip()), item)
        for line in lines
        if (item := _ITEM.match(line.strip()))
    ]
    outermost = min((indent for indent, _ in found), default=0)
    return [item for indent, item in found if indent <= outermost + 1]


def _step(number: int, text: str, box: str | None = None) -> Step:
    statuses = {mark: status for status, mark in BOXES.items()} | {"[X]": DONE}
    title, notes = text, ""
    if lead := re.match(r"\*\*(.+?)\*\*\s*[:：—-]\s*(.*)|\*\*(.+?)[:：]\*\*\s*(.*)", text):
        title, notes = lead[1] or lead[3], lead[2] or lead[4] or ""
    title, notes = (_plain(part)[:_LONGEST_FIELD] for part in (title, notes))
    return Step(id=number, title=title, status=statuses.get(box or "", PENDING), notes=notes)


def _plain(text: str) -> str:
    return " ".join(text.replace("**", "").split())


def parse(text: str) -> object:
    if len(text) > 5 * LONGEST_RAW:
        raise RefusedPlanError([f"It has over {5 * LONGEST_RAW:,} characters."], "Shorten it.")
    bare = text.removeprefix("\ufeff").strip().removeprefix("```json").strip("`")
    try:
        return jsontext.loads(bare)
    except ValueError as error:
        raise RefusedPlanError([f"It is not valid JSON ({error})."], _SHAPE) from None


_SHAPE = 'The least is {"goal": "...", "steps": [{"title": "..."}]}.'


def from_json(data: object) -> tuple[Plan, list[Disposition], list[str]]:
    """The plan, its dispositions, and what is wrong with them."""
    if not isinstance(data, dict):
        raise RefusedPlanError(["It is not a JSON object."], _SHAPE)
    gaps: list[str] = []
    top = _Fields(data, "", gaps)
    steps = []
    for number, given in enumerate(top.listed("steps", required=True), 1):
        step = _Fields(
            {"title": given} if isinstance(given, str) else given, f"step {number}'s ", gaps
        )
        own = str(step.given.get("id", ""))
        steps.append(
            Step(
                id=int(own) if own.isascii() and own.isdigit() and len(own) < 7 else 0,
                title=step.text("title", required=True),
                status=status_named(step.given.get("status")) or PENDING,
                notes=step.text("notes"),
            )
        )
    if len({step.id for step in steps} - {0}) != len(steps):
        for number, numbered in enumerate(steps, 1):
            numbered.id = number
    dispositions = []
    for number, given in enumerate(top.listed("dispositions"), 1):
        one = _Fields(given, f"disposition {number}'s ", gaps)
        title, action = one.text("old_title", required=True), one.text("action").lower()
        if action not in ACTIONS:
            gaps.append(f"Disposition {number}'s action must be one of {', '.join(ACTIONS)}.")
        dispositions.append(
            Disposition(old_title=title, action=action, reason=one.text("reason", required=True))
        )
    criteria = (
        _Fields({"criterion": text}, "a ", gaps).text("criterion")
        for text in top.listed("success_criteria")
    )
    plan = Plan(
        goal=top.text("goal", required=True),
        steps=steps,
        success_criteria=list(filter(None, criteria)),
        context=top.text("context"),
        refined_by=top.text("refined_by") or "refiner",
    )
    return plan, dispositions, gaps


class _Fields:
    """One object's fields, whatever their letter case. What is wrong with them goes to `gaps`."""

    def __init__(self, given: object, whose: str, gaps: list[str]) -> None:
        self.given = (
            {str(k).lower(): v for k, v in given.items()} if isinstance(given, dict) else {}
        )
        self._whose = whose or "the "
        self._gaps = gaps

    def text(self, name: str, *, required: bool = False) -> str:
        value = self.given.get(name)
        if value is not None and not isinstance(value, str):
            return self._gap(name, "is not text")
        if len(value or "") > _LONGEST_FIELD:
            return self._gap(name, f"has over {_LONGEST_FIELD:,} characters")
        line = " ".join(clean(value or "").split())
        return self._gap(name, "is missing") if required and not line else line

    def listed(self, name: str, *, required: bool = False) -> list[object]:
        value = self.given.get(name) or []
        value = [value] if isinstance(value, str) and not required else value
        if not isinstance(value, list) or len(value) > MOST_STEPS:
            self._gap(name, f"must be a list of at most {MOST_STEPS}")
            return []
        if required and not value:
            self._gap(name, "are missing")
        return value

    def _gap(self, name: str, fault: str) -> str:
        self._gaps.append(f"{self._whose.capitalize()}{name} {fault}.")
        return ""
