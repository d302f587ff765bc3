"""Extraction with no model: what the user marked, an error with its fix, and a plain summary."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from ..store import feed, memories, notes
from ..store.database import Store
from ..store.drafts import Draft
from ..store.feed import Entry
from ..store.notes import Note
from ..text.escape import count, shorten
from ..text.words import content_terms
from .findings import Finding, Findings
from .material import Material

_QUOTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCES = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n+")
_POLITE = r"^\W*(?:(?:and|also|ok|okay|oh|but|so|please|just|btw|one more thing)\b\W*)*"
_REMEMBER = re.compile(
    rf"(?:{_POLITE}(?:(?P<asks>(?:can|could|will|would) you (?:please )?(?=remember that))"
    r"|i (?:want|need) you to )?"
    r"|.*?[,;] (?:(?:and|but|also|please) )*(?=remember(?: that |:)))"
    r"(?:remember|keep in mind|don['’]?t forget|note for (?:the )?(?:future|later|next time))"
    r"(?! (?:when|how|what|why|where|me|is|was)\b)(?: this| that| to)?"
    r"(?:[\s:,]+(?:[-–—]+\s)?|[.!]*$)(?P<fact>.*)"
    r"|(?:(?:另外|还有|還有)[，,]?)?[请請]?你?(?:记住|記住|记得(?!上次|之前|以前)|覚えておいて(?:ください)?)"
    r"(?!密码|密碼)[\s：:，,、]*(?P<cjk>.*)"
    r"|(?P<before>.+?)(?:ことを|のを|って|[をと、])覚えて(?:おいて|いて)?(?:ください|ね)?[。！]?$",
    re.IGNORECASE | re.DOTALL,
)
_STANDING = re.compile(
    rf"\bfrom now on\b|{_POLITE}going forward\b|(?<!is )(?<!not )(?<!keeps )\bgoing forward\W*$"
    r"|[从從][现現]在(?:开始|開始|起)|(?:^|[，,你请請])以[后後](?:都|不要|请|請|一律)"
    r"|今後は|これからは|앞으로는",
    re.IGNORECASE,
)
_DECIDED = re.compile(
    r"(?<!what )(?<!why )(?<!how )(?<!if )(?<!whether )(?<!when )(?<!once )(?<!as )(?<!like )"
    r"\b(?:we|i)(?:['’]ve| have)? (?:decided|agreed|settled on)\b(?! (?:nothing|yet))"
    r"|(?<!如果)我[们們][决決]定(?!了?什[么麼]|的)|に決め(?:た|ました)|ことにし(?:た|ました)",
    re.IGNORECASE,
)
_NOT_A_STATEMENT = re.compile(
    r"^\W*(?:if|whether|have|did|do you|what|why|when|how)\b", re.IGNORECASE
)
_QUESTION = re.compile(r"\?\W*$|？\s*$|(?:[吗嗎呢]|[でま]すか|[しっ]たか|っけ)\W*$")
_ERROR_LINE = re.compile(
    r"error|exception|fatal|denied|refused|not found|no such|cannot|can't|failed|missing|invalid",
    re.IGNORECASE,
)
_TALLY = re.compile(
    r"^\W*(exit code|\d+ (failed|errors?)|make: \*\*\*|npm (err|error)\W+a complete)", re.IGNORECASE
)
_LOOKING = re.compile(
    r"^(ls|cat|head|tail|grep|rg|find|pwd|which|echo|wc|tree|sed -n|test|\[|diff"
    r"|git (status|diff|log|show))(\s|$)"
)
_MOST_STEPS = 3  # a fix of more steps than that is the day's work, which git records
_LOOK_BACK = 300


def extract(store: Store, material: Material) -> Findings:
    marked = [Finding(draft, stated=True) for draft in _marked(store, material)]
    return Findings(memories=[*marked, *map(Finding, _fixes(store, material))])


def marked_in(prompt: str) -> Iterator[tuple[str, str]]:
    """The category and text of each statement that the user asked to have kept."""
    sentences = [
        part.strip() for part in _SENTENCES.split(_QUOTED.sub("\n", prompt)) if part.strip()
    ]
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        told = _REMEMBER.match(sentence)
        if _QUESTION.search(sentence) and not (told and told["asks"]):
            continue
        if told:
            fact = (told["fact"] or told["cjk"] or told["before"] or "").strip().rstrip("?")
            fact = fact if fact.strip(".:!。！") else following.lstrip("-* ")
            if len(content_terms(fact)) >= 2:
                yield "note", fact
        elif _DECIDED.search(sentence) and not _NOT_A_STATEMENT.search(sentence):
            if content_terms(_DECIDED.sub("", sentence)):
                yield "decision", sentence
        elif _STANDING.search(sentence) and content_terms(_STANDING.sub("", sentence)):
            yield "note", sentence


def _marked(store: Store, material: Material) -> Iterator[Draft]:
    for prompt in material.prompts:
        found = list(marked_in(prompt.text))[:5]
        saved = _saved_by_agent(store, prompt) if found else set()
        for category, text in found:
            words = content_terms(text).keys()
            if 2 * len(words & saved) < len(words):
                yield Draft(text=text, category=category, importance=4, source=prompt.id or None)


def _saved_by_agent(store: Store, prompt: Entry) -> set[str]:
    """The terms of the memories with which the agent itself answered a prompt."""
    following = feed.select(
        store,
        "WHERE id > ? AND session = ? AND (kind = ? OR (label = 'remember' AND key IS NOT NULL))"
        " ORDER BY id LIMIT 20",
        (prompt.id, prompt.session, feed.PROMPT),
    )
    saves = takewhile(lambda entry: entry.kind != feed.PROMPT, following)
    saved = memories.by_ids(store, [number for entry in saves for number in entry.memories[:1]])
    return {term for one in saved for term in content_terms(" ".join([one.text, *one.cues]))}


def _fixes(store: Store, material: Material) -> Iterator[Draft]:
    """A command that failed and later passed, with what was changed in between."""
    new = material.observations
    if not new:
        return
    before = feed.select(
        store,
        "WHERE waiting AND session = ? AND id < ? ORDER BY id DESC LIMIT ?",
        (material.session.id, new[0].id, _LOOK_BACK),
    )
    calls = [*reversed(before), *new]
    failing: dict[str, int] = {}
    for at, call in enumerate(calls):
        command = " ".join(call.text.split())
        if call.label != "shell" or _LOOKING.match(command):
            continue
        if call.failed:
            failing[command] = at
        elif (failed_at := failing.pop(command, None)) is not None and call.id >= new[0].id:
            yield from filter(None, [_fix(command, calls[failed_at], calls[failed_at + 1 : at])])


def _fix(command: str, failure: Entry, between: list[Entry]) -> Draft | None:
    worked = [call for call in between if not call.failed]
    edited = list(dict.fromkeys(call.text for call in worked if call.label == "edit"))
    ran = list(
        dict.fromkeys(c.text for c in worked if c.label == "shell" and not _LOOKING.match(c.text))
    )
    error = error_line(failure.output)
    if not error or not 1 <= len(edited) + len(ran) <= _MOST_STEPS:
        return None
    steps = [f"running `{shorten(line, 120)}`" for line in ran] + [
        f"editing {path}" for path in edited
    ]
    return Draft(
        text=f'`{shorten(command, 120)}` failed with "{error}".'
        f" It passed after {' and '.join(steps)}.",
        category="bug",
        # Making a test pass by editing code is routine; such a memory ages out unless it is used.
        importance=3 if ran else 2,
        source=failure.id,
    )


def error_line(output: str) -> str:
    lines = [
        line.strip() for line in output.splitlines() if line.strip() and not _TALLY.match(line)
    ]
    telling = [line for line in lines if _ERROR_LINE.search(line)] or lines
    return shorten(telling[-1], 200) if telling else ""


def summarise(material: Material, since_saved: list[Entry]) -> Note:
    """From the record alone: the request, the agent's last words, and what was touched."""
    record = since_saved if any(not entry.tool for entry in since_saved) else material.conversation
    typed = (e.text for e in record if e.kind == feed.PROMPT and not e.text.startswith("/"))
    requests = [text for text in typed if len(content_terms(text)) >= 2]
    replies = [entry.text for entry in record if entry.kind == feed.REPLY]
    edited = list(dict.fromkeys(e.text for e in since_saved if e.label == "edit" and not e.failed))
    commands = [entry for entry in since_saved if entry.label == "shell"]
    done = [
        *(shorten(reply, 600) for reply in replies[-1:]),
        *([f"Edited {', '.join(edited[:10])}."] if edited else []),
        *([f"Ran {count(len(commands), 'command')}."] if commands else []),
    ]
    stuck = commands[-1] if commands and commands[-1].failed else None
    return Note(
        type=notes.SUMMARY,
        title=shorten(next(iter(requests), material.session.title or "No request"), 300),
        body=" ".join(done),
        files="\n".join(edited[:30]),
        next_steps=f"`{shorten(stuck.text, 120)}` still fails." if stuck else "",
    )
