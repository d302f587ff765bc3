"""Telling the user's own words from what they quote or paste."""

from __future__ import annotations

import re

_QUOTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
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
    """The prompt without code blocks, quotations and mail. Mail runs to its last signature."""
    text = _QUOTED.sub("\n", "\n".join(prompt.splitlines())).strip()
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
