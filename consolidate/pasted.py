"""Telling the user's own words from what they quote or paste."""

from __future__ import annotations

import re

_QUOTED = re.compile(
    r"""(?P<fence>```|~~~|"{3})(?s:.*?)(?:(?P=fence)|\Z)"""
    r"|^[ \t]*<(?P<tag>[a-z][\w-]{0,30})(?: [^<>\n]{0,200})?>[ \t]*$(?s:.*?)(?:</(?P=tag)>|\Z)"
    r"|^(?:[ \t]*(?:>|//|/\*|<!--)|[ \t]+# |[+-][ \t]*(?:#|//) ).*"  # a quotation or a comment
    r"|^\W?(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d(?::\d\d)?\b.*"  # a line of a chat or a log
    r"|^[\w .'-]{1,40}[\[(]\d\d?:\d\d(?: ?[AP]M)?[\])].*(?:\n.*\S.*)*",
    re.MULTILINE,
)
_MARK = r"remember|forget|in mind|from now on|going forward|decided|agreed|settled on"
_MARKED = re.compile(_MARK, re.IGNORECASE)
_IN_QUOTES = re.compile(r'(?<!\w)["“][^"“”]{12,2000}["”]')
_DOCUMENT = (
    r"readme|docs?|document(?:ation)?|page|article|post|blog|wiki|guide|issue|ticket|comment|review"
    r"|thread|chat|conversation|transcript|logs?|output|error|trace(?:back)?|file|text|message"
    r"|snippet|excerpt|changelog|report|reply|response"
)
_INTRODUCTION = re.compile(
    rf"^(?![^:\n]*(?:{_MARK}))(?:[^:\n]{{0,200}}[.,!?] )?(?:please |can you |could you )?"
    rf"(?:(?:here(?:['’]s| is| are)|below is|this is|(?:look at|see|read|check|from) th(?:e|is))"
    rf"(?! (?:my|our)\b)[^:\n]{{0,60}}\b(?:{_DOCUMENT})\b[^:\n]{{0,60}}"
    r"|(?:summari[sz]e|translate|proofread|rewrite|rephrase|explain|review|reply to) "
    r"(?:this|these|the following)\b[^:\n]{0,60}"
    r"|[^:\n]{0,80}\b(?<!\bi )(?<!\bwe )"
    r"(?:says|said|wrote|writes|reads|posted|pasted|copied(?: from .{1,60})?))"
    r":(?P<alone>[ \t]*$)?",
    re.IGNORECASE | re.MULTILINE,
)
_GAP = "\N{OBJECT REPLACEMENT CHARACTER}"  # where something was taken out
_FENCED = re.compile(rf"\s*{_GAP}")
_RULED = re.compile(r"\s*^([-=_*]{3,})[ \t]*$.*?^\1[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADER = r"[ \t*]*(?:from|to|cc|subject|date|sent|reply-to):"
_MAIL = re.compile(
    rf"^(?:{_HEADER}.*\n(?={_HEADER})|[ \t*]*from:.*@|[ \t*]*subject:"
    r"|[ \t-]*(?:begin )?(?:forwarded|original) message[ \t:-]*$|on .{6,200} wrote:[ \t]*$"
    r"|(?!.*(?:remember|forget|in mind|from now on))"
    r".{0,200}\b(?:(?:e-?)?mail|letter|message(?= from))"
    r"(?: (?:from|i|we|that|below|says|reads)\b.{0,80})?:[ \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)
_GREETING = re.compile(
    r"(?:^[ \t]*|(?<=: ))(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))"
    r"(?P<name>(?: [\w.'’-]+){0,3}?)(?:[,:!]?(?P<alone>[ \t]*$)|,)",
    re.IGNORECASE | re.MULTILINE,
)
_AGENT = re.compile(
    r"\b(?:claude|codex|gemini|copilot|cursor|memdeck|agent|assistant|there|again)\b", re.IGNORECASE
)
_FORMAL = (
    r"(?:(?:best|kind|warm) )?regards|(?:yours )?sincerely|best wishes|yours (?:truly|faithfully)"
)
_SIGN_OFF = re.compile(
    rf"(?:(?:^[ \t]*|(?<=[.!] ))(?:{_FORMAL})|^[ \t]*(?:(?:many )?thanks|thank you|cheers|best))"
    r"(?:[,.!]?[ \t]*$|,(?: [\w.-]+){1,3}[ \t]*$)"
    r"(?:\n.*\S.*)*(?:\n\s*p\.?p?\.?s\b.*(?:\n.*\S.*)*)*",  # the signature, and any postscripts
    re.IGNORECASE | re.MULTILINE,
)


def own_words(prompt: str) -> str:
    """The prompt without code, quotations, mail and whatever else it presents as pasted."""
    text = _QUOTED.sub(f"\n{_GAP}\n", "\n".join(prompt.splitlines()))
    text = _IN_QUOTES.sub(_unless_quoted_mark, text)
    return _without_introduced(_without_mail(text.strip())).replace(_GAP, "")


def _unless_quoted_mark(quoted: re.Match[str]) -> str:
    """Words in quotation marks stay if they are part of a mark of the user's own."""
    before = quoted.string[max(0, quoted.start() - 300) : quoted.start()].rpartition("\n")[2]
    return _GAP if _MARKED.search(quoted[0]) and not _MARKED.search(before) else quoted[0]


def _without_introduced(text: str) -> str:
    """What follows "Here is the log:" has no known end, unless it is fenced or on that line."""
    kept, at = [], 0
    while found := _INTRODUCTION.search(text, at):
        kept.append(text[at : found.start()])
        if found["alone"] is None:
            at = (text.find("\n", found.end()) + 1) or len(text)
        elif fenced := _FENCED.match(text, found.end()) or _RULED.match(text, found.end()):
            at = fenced.end()
        else:
            at = len(text)
    return "\n".join([*kept, text[at:]])


def _without_mail(text: str) -> str:
    """Mail runs to its last signature."""
    signed = max((found.end() for found in _SIGN_OFF.finditer(text)), default=0)
    starts = [found.start() for found in _MAIL.finditer(text)]
    starts += [found.start() for found in _GREETING.finditer(text) if _opens_mail(found, signed)]
    if not starts:
        return text
    return f"{text[: min(starts)]}\n\n{text[signed:] if signed > max(starts) else ''}"


def _opens_mail(greeting: re.Match[str], signed: int) -> bool:
    """A prompt may itself begin by greeting the agent."""
    is_signed = signed > greeting.start()
    if greeting.start() == 0:
        return is_signed and bool(greeting["name"]) and not _AGENT.search(greeting["name"])
    return is_signed or greeting["alone"] is not None
