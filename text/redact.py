"""Removing private spans and credentials from text before it is stored, cut or sent.

No regular expressions: importing `re` would cost a hook more than half of its time. Each scanner
jumps between landmarks with `str.find` and reads a bounded stretch around each, or else resumes
after what it read, so the time is linear in the text.
"""

from . import credentials as known
from .credentials import BASE62, BASE64, DIGITS, DOTTED, ENCODED, HEX, LETTERS, UPPER, URL_SAFE

REDACTED = "[redacted]"
_OPEN, _CLOSE = "<private>", "</private>"
_CUT = "…"
_MOST_PASSES = 6
_SAMPLE = 100  # how much of a name or value is read to judge it
_LONGEST_VALUE = 4000
_MARGIN = _LONGEST_VALUE + 2 * _SAMPLE
_QUOTES = "\"'`"
_SPACE = " \t\r\n"
_WORD_ENDS = _SPACE + _QUOTES + "，。、；）」”’"
_COMMAND_ENDS = ("\n", "\\n", "|", "&&", "; ", "`")
_PEM_BEGIN, _PEM_END = "-----BEGIN ", "-----END "

# How much a name promises. The weaker it is, the more its value must look like a credential.
_NOTHING, _KEY, _TOKEN, _PASSWORD = range(4)
# How a value is attached: it is surely data, may be an expression, or may be ordinary prose.
_LITERAL, _CODE, _PROSE = range(3)

Span = tuple[int, int]


def has_private(text: str) -> bool:
    """Whether the text holds a `<private>` opening tag, in any letter case."""
    return "<" in text and _OPEN in _fold(text)


def clean(text: str) -> str:
    """The text without private spans and credentials, and safe to store as UTF-8."""
    return _redact(_without_private(text))


def excerpt(text: str, limit: int, *, both_ends: bool = False) -> str:
    """The cleaned text in at most `limit` characters: its start, or its start and its end."""
    if limit <= 0:
        return ""
    text = _without_private(text)
    head, is_whole = _clean_head(text, limit + 1)
    if len(head) <= limit:
        return head
    tail_size = limit // 2 if both_ends and limit > 2 else 0
    if not tail_size:
        return head[: limit - 1] + _CUT
    tail = head if is_whole else _clean_tail(text, tail_size)
    return head[: limit - 1 - tail_size] + _CUT + tail[-tail_size:]


# Windows. A credential that an edge cuts may go unrecognised, so a margin is dropped from the
# *redacted* window, and a window that redaction left too short is widened.


def _clean_head(text: str, size: int) -> tuple[str, bool]:
    """At least the first `size` cleaned characters, and whether they are all of them."""
    width = size + _MARGIN + 4 * _SAMPLE
    while width + _MARGIN < len(text):
        window = _redact(text[:width])
        if len(window) >= size + _MARGIN:
            return window[:-_MARGIN], False
        width *= 3
    return _redact(text), True


def _clean_tail(text: str, size: int) -> str:
    """At least the last `size` cleaned characters."""
    width = size + _MARGIN + 4 * _SAMPLE
    while width < len(text):
        start = _before_long_secret(text, len(text) - width)
        window = _redact(text[start:])
        if len(window) >= size + _MARGIN:
            return window[_MARGIN:]
        width = max(width * 3, len(text) - start + 2 * _MARGIN)
    return _redact(text)


def _before_long_secret(text: str, at: int) -> int:
    """Move out of a key block or an unbroken token, the secrets that can outrun the margin."""
    begin = text.rfind(_PEM_BEGIN, 0, at + len(_PEM_BEGIN))
    if begin >= 0 and _private_key_end(text, begin) > at:
        return begin
    start = _run_start(text, at, ENCODED)
    before = max(start - _MARGIN, 0)
    is_long = _run_end(text, at, ENCODED, at + _SAMPLE) - start > _SAMPLE
    if is_long and _redact(text[before : start + _MARGIN // 2]).endswith(REDACTED):
        return before
    return at


def _without_private(text: str) -> str:
    if "<" not in text:
        return text
    folded = _fold(text)
    opening = folded.find(_OPEN)
    if opening < 0:
        return text
    kept = []
    at = 0
    while opening >= 0:
        kept.append(text[at:opening])
        at = _private_end(folded, opening)
        opening = folded.find(_OPEN, at)
    text = "".join(kept) + text[at:]
    # A tag that the removal put together counts as unclosed.
    assembled = _fold(text).find(_OPEN)
    return text if assembled < 0 else text[:assembled]


def _private_end(folded: str, at: int) -> int:
    depth = 0
    while (closing := folded.find(_CLOSE, at)) >= 0:
        depth += folded.count(_OPEN, at, closing) - 1
        at = closing + len(_CLOSE)
        if depth == 0:
            return at
    return len(folded)


def _redact(text: str) -> str:
    """Replace credentials until none is found, since replacing one can uncover its neighbour."""
    text = _storable(text)
    for _ in range(_MOST_PASSES):
        redacted = _replace(text, _find_credentials(text))
        if redacted == text:
            return text
        text = redacted
    return REDACTED  # only a text built for it needs more passes, and they would be quadratic


def _storable(text: str) -> str:
    text = text.replace("\0", "\ufffd")
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.translate(dict.fromkeys(range(0xD800, 0xE000), 0xFFFD))
    return text


def _replace(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start > at or not pieces:
            pieces += [text[at:start], REDACTED]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def _find_credentials(text: str) -> list[Span]:
    folded = _fold(text)
    return [
        *_prefixed_tokens(text),
        *_marked_tokens(text),
        *_web_tokens(text),
        *_private_keys(text),
        *_url_passwords(text),
        *_command_passwords(text),
        *_cookies(text, folded),
        *_named_values(text, folded),
    ]


# Credentials known by their shape.

_OTHER_BYTES = bytes(range(256)).translate(None, ENCODED.encode())
_TOKEN_BYTES = bytes.maketrans(_OTHER_BYTES, b" " * len(_OTHER_BYTES))
_BASE64_MASK = bytes.maketrans(BASE64.encode(), b"x" * len(BASE64))


def _prefixed_tokens(text: str) -> list[Span]:
    # Most of a text is short words, which need not be searched once for every prefix.
    words = text.encode().translate(_TOKEN_BYTES).split()
    long_words = b" ".join({word for word in words if len(word) >= known.SHORTEST_TOKEN}).decode()
    spans = []
    for table in (known.TOKENS, known.WEBHOOKS) if long_words else ():
        for prefixes, alphabet, least in table.values():
            for prefix in prefixes.split():
                if prefix in long_words:
                    kept = len(prefix) if table is known.WEBHOOKS else 0
                    found = _tokens_with(text, prefix, alphabet, least)
                    spans += [(start + kept, end) for start, end in found]
    return spans


def _tokens_with(text: str, prefix: str, alphabet: str, least: int) -> list[Span]:
    spans = []
    end = 0
    for at in _find_all(text, prefix):
        is_apart = _starts_word(text, at)
        if at + len(prefix) <= end or not (is_apart or len(prefix) > 3):
            continue
        end = _run_end(text, at + len(prefix), alphabet)
        body = text[at + len(prefix) : end].rstrip(".")
        if len(body) < least or _is_words(body) or _is_at(text, end, BASE62):
            continue
        if is_apart or _looks_random(body):
            spans.append((at, at + len(prefix) + len(body)))
    return spans


def _marked_tokens(text: str) -> list[Span]:
    spans = []
    for mark, left, least_left, right, least_right in known.MARKED.values():
        end = 0
        for at in _find_all(text, mark):
            if at >= end:
                start, after = _word_start(text, at, left, end), at + len(mark)
                end = after + len(text[after : _run_end(text, after, right)].rstrip("."))
                if at - start >= least_left and end - after >= least_right:
                    spans.append((start, end))
    return spans


def _web_tokens(text: str) -> list[Span]:
    """JWTs. Without its dots such a string is only JSON in base64."""
    spans = []
    end = 0
    for at in _find_all(text, "eyJ"):
        if at >= end:
            end = _run_end(text, at, DOTTED)
            token = text[at:end].rstrip(".")
            has_parts = ".eyJ" in token or token.count(".") >= 2
            if has_parts and len(token) >= 30 and token.find(".") >= 12:
                spans.append((at, at + len(token)))
    return spans


def _private_keys(text: str) -> list[Span]:
    spans = []
    end = 0
    for at in _find_all(text, _PEM_BEGIN):
        if at >= end and (end := _private_key_end(text, at)) > at:
            spans.append((at, end))
    # `tail` shows the end of a key without its first line.
    floor = 0
    for at in _find_all(text, _PEM_END):
        end = _key_label_end(text, at)
        if end > at:
            start = _key_body_start(text, at, max(floor, at - _LONGEST_VALUE))
            if start < at:
                spans.append((start, end))
            floor = end
    return spans


def _key_label_end(text: str, at: int) -> int:
    """The end of a private key's BEGIN or END line; `at` if the line belongs to something else."""
    dashes = text.find("-----", at + 5, at + 60)
    return dashes + 5 if dashes > 0 and "PRIVATE KEY" in text[at:dashes] else at


def _private_key_end(text: str, begin: int) -> int:
    """Where a key block ends, with or without an END line; `begin` if it is only mentioned."""
    at = _key_label_end(text, begin)
    if at == begin:
        return begin
    end = begin
    # Between lines of base64 come headers, line numbers, quotes or escapes, but never many.
    while True:
        gap = text[at : at + (3 if end == begin else 1) * _SAMPLE].encode("ascii", "replace")
        shape = gap.translate(_BASE64_MASK)
        line, footer = shape.find(b"x" * 24), gap.find(_PEM_END.encode())
        if footer >= 0 and not 0 <= line < footer:
            has_body = end > begin or b"x" * 12 in shape[:footer]
            return max(end, _key_label_end(text, at + footer)) if has_body else begin
        if line < 0:
            return end if end == begin else _short_line_end(text, end)
        at = end = _run_end(text, at + line, BASE64)


def _short_line_end(text: str, at: int) -> int:
    """Take in the part of a line with which a key that was cut short ends."""
    start = _run_end(text, at + 2 * text.startswith("\\n", at), _SPACE, at + 20)
    end = _run_end(text, start, BASE64)
    return end if end > start and (end == len(text) or _looks_random(text[start:end])) else at


def _key_body_start(text: str, footer: int, floor: int) -> int:
    start = footer
    for count, line in enumerate(reversed(text[floor:footer].replace("\\n", " \n").split())):
        is_base64 = not line.strip(BASE64)
        if is_base64 and len(line) >= 24:
            start = text.rfind(line, floor, start)
        elif count > 1 or not is_base64:
            break
    return start


# Credentials known by where they stand.


def _url_passwords(text: str) -> list[Span]:
    spans = []
    for at in _find_all(text, "://") if "@" in text else ():
        start = at + 3
        next_url = text.find("://", start, start + _LONGEST_VALUE)
        limit = start + _LONGEST_VALUE if next_url < 0 else next_url
        if text.find("@", start, limit) < 0:
            continue
        address = text[start : _find_any(text, start, _SPACE + '"`', limit)]
        host = _find_any(address, address.find("@") + 1, "/?#,'\\", len(address))
        user, colon, password = address[:host].rpartition("@")[0].partition(":")
        port, slash, _ = password.partition("/")
        if "/" in user or user.startswith("[") or (slash and (port.isdigit() or "$" in port)):
            continue
        if len(user) >= 20 and _looks_random(user) and password in ("", "x-oauth-basic"):
            spans.append((start, start + len(user)))
        elif colon and not _is_placeholder(password):
            start += len(user) + 1
            spans.append((start, start + len(password)))
    return spans


def _command_passwords(text: str) -> list[Span]:
    spans = []
    for command, flags in known.PASSWORD_FLAGS.items():
        for flag in flags if command in text else ():
            done = 0
            for at in _find_all(text, flag):
                after = at + len(flag)
                line = text[max(at - 4 * _SAMPLE, 0) : after].replace("\\\n", " ")
                _, is_found, arguments = line.rpartition(command)
                if at < done or not is_found or any(stop in arguments for stop in _COMMAND_ENDS):
                    continue
                start, end, is_quoted = _read_value(text, after)
                if command == "curl":
                    start = text.find(":", start, end) + 1 or end
                if _is_flag_password(text[start:end], flag):
                    done = end if is_quoted else _whole_end(text, start)
                    spans.append((start, done))
    return spans


def _is_flag_password(value: str, flag: str) -> bool:
    is_port = flag.strip() == "-p" and len(value) < 12 and not value.strip(DIGITS + ":")
    is_port = is_port and (":" in value or flag.endswith(" "))
    return not (is_port or value.startswith(("-", "//")) or _is_placeholder(value))


def _cookies(text: str, folded: str) -> list[Span]:
    spans = []
    end = 0
    for header in _find_all(folded, "cookie"):
        at = _run_end(text, header + 6, "\\\"'", header + 9)
        if header < end or not text.startswith((":", " '", ' "'), at):
            continue
        while at < header + _LONGEST_VALUE:
            name = _run_end(text, at + 1, " \\\"'", at + 6)
            equals = _run_end(text, name, DOTTED, name + _SAMPLE)
            if not text.startswith("=", equals):
                break
            start = _run_end(text, equals + 1, '\\"', equals + 3)
            end = _run_end(text, start, ENCODED + ":|!*$")
            is_attribute = folded[name:equals] in known.COOKIE_ATTRIBUTES
            if not is_attribute and _is_secret(text[start:end], "cookie", _TOKEN):
                spans.append((start, end))
            at = _run_end(text, end, '\\"', end + 2)
            if not text.startswith(";", at):
                break
    return spans


def _named_values(text: str, folded: str) -> list[Span]:
    """Values given to names such as `DB_PASSWORD`, `x-api-key` and `clientSecret`."""
    spans = []
    done = 0
    for at in sorted(at for hint in known.NAME_HINTS for at in _find_all(folded, hint)):
        if at < done:
            continue
        end = _run_end(text, at, URL_SAFE)
        start = _word_start(text, at, URL_SAFE, max(at - _SAMPLE, 0))
        done = end
        name, before = text[start:end], text[max(start - _SAMPLE, 0) : start]
        strength = _name_strength(name, before) if len(name) <= _SAMPLE else _NOTHING
        if strength and (span := _value_after(text, end, name, before, strength)):
            spans.append(span)
            done = span[1]
    return spans


def _name_strength(name: str, before: str) -> int:
    words = _name_words(name)
    while len(words) > 1 and words[-1] in known.NAME_SUFFIXES:
        words.pop()
    kind, last = ["", "", *words][-2:]
    if last.endswith(known.PASSWORD_ENDINGS):
        return _NOTHING if kind in ("no", "ask", "existing") else _PASSWORD
    if last in known.PASSWORD_WORDS:
        # Tests pass, and compilers make passes.
        is_verb = last == "pass" and not (kind and name.isupper()) and kind not in ("db", "smtp")
        return _TOKEN if is_verb and not before.endswith(("?", "&")) else _PASSWORD
    if kind in known.PUBLIC_KINDS:
        return _NOTHING
    if last == "key" and (
        kind in ("api", "secret") or before.lower().endswith(("api ", "secret "))
    ):
        return _PASSWORD if kind else _TOKEN
    if last.endswith("token") or last in known.TOKEN_WORDS:
        return _TOKEN
    if last.endswith("key") and (last[:-3] or kind) in known.SECRET_KEY_KINDS:
        return _TOKEN
    if last in known.SIGNATURE_WORDS and before.endswith(("?", "&", "&amp;", "\\u0026")):
        return _KEY
    return _KEY if last == "key" and kind and name.isupper() else _NOTHING


def _name_words(name: str) -> list[str]:
    if not (name.islower() or name.isupper()):
        pairs = zip(" " + name, name, strict=False)
        name = "".join(
            f"_{char}" if last.islower() and char in UPPER else char for last, char in pairs
        )
    words = name.lower().replace("-", "_").rstrip(DIGITS + "_" if name[-2:] != "64" else "")
    return [word for word in words.split("_") if word]


def _value_after(text: str, at: int, name: str, before: str, strength: int) -> Span | None:
    """The secret that follows a name ending at `at`, if there is one."""
    if text.startswith(">", at) and before.endswith("<"):
        start, end = at + 1, text.find("</", at, at + _LONGEST_VALUE)
        value = text[start:end] if end > 0 else "<"
        return (start, end) if "<" not in value and _is_secret(value, name, strength) else None
    link = _read_link(text[at : at + _SAMPLE], name, before)
    if link is None:
        return None
    if _is_incidental(name, text[at : at + 8], link[1]):
        return None
    at, manner = at + link[0], link[1]
    start, end, is_quoted = _read_value(text, at)
    lead = text[start : start + 12].lower()
    if lead.startswith(known.AUTH_SCHEMES):
        start, end, is_quoted = _read_value(text, start + lead.index(" ") + 1)
        strength = _TOKEN
    value = text[start:end]
    if manner == _CODE and (is_quoted or _is_setting(text, at, end, name, before)):
        manner = _LITERAL
    if manner == _PROSE and is_quoted and text[at] != "`" and text.endswith(" is ", 0, at):
        manner = _LITERAL
    is_login = manner != _PROSE and _is_login(lead, value)
    if not (is_login or _is_secret(value, name, strength, manner)):
        return None
    if is_quoted:
        return start, end
    return None if _is_expression(value, manner) else (start, _whole_end(text, start))


def _is_incidental(name: str, after: str, manner: int) -> bool:
    """Whether a name is only a common word, a test's verdict or a file in grep's output."""
    if after[0] == ":":
        return name in ("PASS", "Pass") or after[1:].lstrip(DIGITS).startswith(":")
    return manner == _PROSE and name.lower() in ("pass", "auth")


def _read_link(after: str, name: str, before: str) -> tuple[int, int] | None:
    """The length and manner of what joins a name to its value: `=`, `": `, ` is ` and so on."""
    rest = after.lstrip("\\\"'`]*")
    # A list of variables puts the name and the value in two fields.
    field = rest.lstrip(_SPACE + ",\\\"'")
    if field.startswith(("value:", "value=", 'value"', 'value\\"')):
        rest = field[5:].lstrip('\\"')
    link = rest.lstrip(" \t")
    if link.startswith((":", "=", "：", "?=")) and not link.startswith(("::", "://")):
        value = link[2 if link.startswith((":=", "=>", "==", "?=")) else 1 :]
        value = value.removeprefix("=" if link.startswith("===") else "").removeprefix("** ")
        annotation, equals, default = value.partition(" = ")
        if link[0] == ":" and equals and annotation.strip(" &").replace(" | ", "").isidentifier():
            value = default
        if value.startswith((" |\n", " |-\n", " >\n", " >-\n")):
            value = value.partition("\n")[2]
        if link is rest and link[0] == "=" and name.isupper() and value.startswith(" "):
            return None  # an empty variable, and then a command
        if value.lstrip(" ").startswith(('b"', "b'", 'r"', "r'")):
            value = value.lstrip(" ")[1:]
        return len(after) - len(value.lstrip(" \t")), _PROSE if link[:2] == "==" else _CODE
    if link.startswith((', "', ", '")) and before.endswith(('("', "('", "( '")):
        return len(after) - len(link) + 2, _PROSE
    if link is rest:
        return None
    if name.startswith("--") or _is_netrc(name, before):
        return None if link.startswith("-") else (len(after) - len(link), _LITERAL)
    for verb in (" is now ", " is: ", " is ", " was ", " to "):
        subject, is_found, value = rest.partition(verb)
        is_aside = subject.startswith((" for ", " of ", " on ")) and subject.count(" ") <= 5
        if is_found and (is_aside or subject in ("", " is set", " changed", " was changed")):
            return len(after) - len(value), _PROSE
    return len(after) - len(link), _PROSE


def _is_netrc(name: str, before: str) -> bool:
    if name != "password":
        return False
    words = ["", "", "", "", *before.replace("\\n", " ").split()]
    if words[-2] == "machine":
        return "." in words[-1].strip(".")
    return words[-2] == "login" and (words[-4].endswith("machine") or words[-3] == "default")


def _is_setting(text: str, start: int, end: int, name: str, before: str) -> bool:
    """Whether an unquoted value is in a place where a bare word is data and not a variable."""
    line = before.rpartition("\n")[2].rpartition("\\n")[2]
    if text[start - 1] == "=" and not _is_at(text, start - 2, " "):
        is_argument = line.endswith(("(", ", ")) or text.startswith((",\n", ")"), end)
        is_marked = name.isupper() or name[0] == "-" or line.endswith(("?", "&", ";", "."))
        return not is_argument and (is_marked or not line)
    is_line = not line.strip(" \t-") and text[end : end + 2].startswith(("\n", "\r", "\\n", " #"))
    is_line = is_line or (end == len(text) and not line.strip(" \t-"))
    value = text[start:end]
    is_word = value.islower() and "_" not in value and not name.istitle()
    return is_line and is_word and text[start - 2 : start] == ": " and name.lower() != "secret"


def _read_value(text: str, at: int) -> tuple[int, int, bool]:
    """The start and end of the string or bare word at `at`, and whether it is in quotes."""
    mark = _run_end(text, at, "\\", at + 7)
    if not _is_at(text, mark, _QUOTES):
        return at, _bare_end(text, at), False
    quote = text[at : mark + 1]
    if text.startswith(quote * 3, at):
        quote *= 3
    start = at + len(quote)
    limit = min(start + _LONGEST_VALUE, len(text))
    end = text.find(quote, start, limit)
    while end > start and text[end - 1] == "\\" and not text.endswith("\\\\" * len(quote), 0, end):
        end = text.find(quote, end + 1, limit)
    if end < 0 or text.find("\n", start, end) >= 0:
        return start, _bare_end(text, start), False
    return start, end, True


def _bare_end(text: str, start: int, most: int = _SAMPLE) -> int:
    end, limit = start, start + most
    while (end := _run_end(text, end, ENCODED, min(end + _SAMPLE, limit))) < limit:
        if end == len(text) or text[end] in _WORD_ENDS or _starts_next_field(text, end):
            return start + len(text[start:end].rstrip(".,;:)}\\"))
        end += 1
    return limit


def _whole_end(text: str, start: int) -> int:
    """The end of a bare word of any length, too costly to seek before it is known as a secret."""
    end = _bare_end(text, start, _LONGEST_VALUE)
    return _run_end(text, end, ENCODED) if end == start + _LONGEST_VALUE else end


def _starts_next_field(text: str, at: int) -> bool:
    if text[at] in "&;,":
        name_end = _run_end(text, at + 1, URL_SAFE, at + 40)
        return text.startswith("&&", at) or (name_end > at + 1 and _is_at(text, name_end, "=:"))
    return text.startswith(("\\n", "\\r", "\\t", "\\u0026", "</", "\x1b"), at)


# Telling a secret from what else may stand in its place.


def _is_secret(value: str, name: str, strength: int, manner: int = _LITERAL) -> bool:
    value = value[:_SAMPLE]
    if len(value) < 3 or _is_placeholder(value) or _is_location(value):
        return False
    is_random = _looks_random(value) and " " not in value
    if strength == _KEY:
        return is_random and len(value) >= 20 and manner != _PROSE
    if strength == _TOKEN:
        if manner == _PROSE:
            return is_random and len(value) >= 12
        is_mixed = _is_mixed(value) and " " not in value and not value.strip(ENCODED + ":|")
        is_variable = name.isupper() and manner == _LITERAL and value.islower()
        return len(value) >= 8 and (is_random or is_mixed or (is_variable and value.isalpha()))
    if manner != _LITERAL:
        return len(value) >= 6 and " " not in value and (is_random or _is_mixed(value))
    if " " in value:
        return _is_passphrase(value)
    if value.strip(LETTERS + "_-."):
        return not (value.isdigit() and len(value) < 4)
    words, value_words = _name_words(name), _name_words(value)
    is_variable = value.isupper() and "_" in value
    return not (is_variable or words == value_words or not value_words)


def _is_passphrase(value: str) -> bool:
    """Whether words in quotes are neither a message nor the code between two strings."""
    lowered = value.lower()
    if not value[0].isalnum() or any(hint in lowered for hint in known.NAME_HINTS):
        return False
    is_plain = value.islower() and not value.strip(BASE62 + " ")
    is_phrase = is_plain and known.NOT_SECRETS.isdisjoint(value.split())
    return is_phrase or any(_is_mixed(word) and not word.isdigit() for word in value.split())


def _is_placeholder(value: str) -> bool:
    lowered = value.lower()
    return (
        not value.strip("*.x•X#-_?$%{}[]()<>:=| ")
        or lowered in known.NOT_SECRETS
        or lowered.startswith(known.PLACEHOLDER_STARTS)
        or value.startswith(REDACTED)
        or value.endswith((_CUT, "...", "-here", "_here"))
        or not value.replace("%s", "").replace("%r", "").replace("%v", "").strip(":")
        or (value[0] + value[-1] in ("<>", "{}", "[]", "%%", "++") and not _looks_random(value))
        or (value[0] in "${<" and _is_variable(value[1:].partition(":")[0].removesuffix("!r")))
    )


def _is_variable(name: str) -> bool:
    is_name = not name.strip(DOTTED + "[]") and not _looks_random(name)
    return is_name and (name.isupper() or not _is_mixed(name))


def _is_location(value: str) -> bool:
    if value.startswith(("http://", "https://", "file:")) or value[1:3] in (":\\", ":/"):
        return True
    is_path = value.startswith(("/", "./", "../", "~/"))
    is_base64 = len(value) >= 20 and not value.strip(BASE64) and _looks_random(value)
    return (is_path and not is_base64) or value.endswith((".json", ".pem", ".key", ".txt", ".yml"))


def _is_expression(value: str, manner: int) -> bool:
    """Whether an unquoted value is code: a call, a subscript, an attribute or a variable."""
    value = value[:_SAMPLE].lstrip("!&*@([{:-+")
    if any(sign in value.replace("($", "").replace("[$", "") for sign in "#$%^@"):
        return False
    end = _run_end(value, 0, BASE62 + "_.")
    path, rest = value[:end], value[end:]
    if manner != _LITERAL and any(word in path for word in ("Key", "Token", "Secret", "Auth")):
        return not _is_at(path, len(path) - 1, DIGITS)
    if _looks_random(path) or not path[:1].replace("_", "a").isalpha():
        return False
    if rest.startswith(("(", "[", "<", "::", "->", "?.", "!(")):
        return not _looks_random(rest) and (manner != _LITERAL or not _is_mixed(path))
    if manner == _LITERAL:
        return not rest and path.startswith(("self.", "process.env.", "settings.", "var."))
    has_hint = any(hint in path.lower() for hint in known.NAME_HINTS)
    is_name = "." in path or "_" in path or (has_hint and _is_at(path, len(path) - 2, LETTERS))
    return not rest and is_name and not _is_at(path, len(path) - 2, DIGITS)


def _is_login(lead: str, value: str) -> bool:
    """Whether the scheme that leads a header's value vouches for one that does not look random."""
    if lead.startswith("bearer "):
        is_token = len(value) >= 16 and not value.strip(BASE62) and not _is_placeholder(value)
        return is_token and not _is_expression(value, _CODE)
    is_word = value.isalpha() and (value[1:].islower() or value.isupper())
    is_base64 = len(value) >= 4 and len(value) % 4 == 0 and not value.strip(BASE64)
    return lead.startswith("basic ") and is_base64 and not is_word


def _is_mixed(value: str) -> bool:
    """Whether a word has digits or signs in it the way a chosen password does."""
    if value.isdigit():
        return True
    for piece in value.replace("_", "-").replace(".", "-").replace("/", "-").split("-"):
        stem = piece[: _run_end(piece, 0, LETTERS)]
        if stem.lower() in known.TECHNICAL_TERMS and len(piece) - len(stem) <= 5:
            continue
        if len(piece) >= 4 and piece.isdigit() and not value[0].isdigit():
            return True
        marked = any(char in DIGITS + "!@#$%^&*" for char in piece.rstrip("!"))
        if marked and len(piece) >= 4 and any(char in LETTERS for char in piece):
            return True
    return False


def _looks_random(value: str) -> bool:
    """Whether case and digits alternate more often than in any name that a person writes."""
    value = value[:_SAMPLE]
    if len(value) >= 16 and not value.strip(HEX + "-"):
        return not value.isalpha() or _switches(value) > 0
    return _switches(value) >= max(4, len(value) / 5) and not _is_words(value)


def _switches(value: str) -> int:
    """How often a letter meets a digit, or a capital follows a small letter."""
    kinds = value.encode("ascii", "replace").translate(_KINDS)
    return sum(map(kinds.count, (b"aA", b"a0", b"A0", b"0a", b"0A", b"AAa")))


_KINDS = bytes.maketrans(BASE62.encode(), b"A" * 26 + b"a" * 26 + b"0" * 10)


def _is_words(value: str) -> bool:
    """Whether a value is words joined by signs, as `learn-compatible-api-v2` is."""
    pieces = value.replace("_", "-").replace(".", "-").replace("/", "-").split("-")
    for piece in pieces:
        word = piece.rstrip(DIGITS)
        is_word = word.isalpha() and (word[1:].islower() or word.isupper())
        if len(word) > 15 or len(piece) - len(word) > 4 or (word and not is_word):
            return False
    return len(pieces) > 1


# Reading text.


def _fold(text: str) -> str:
    """Lower case with every character left in its place, which `str.lower` does not promise."""
    return text.lower() if text.isascii() else text.encode("ascii", "replace").lower().decode()


def _find_all(text: str, part: str) -> list[int]:
    found = []
    at = text.find(part)
    while at >= 0:
        found.append(at)
        at = text.find(part, at + len(part))
    return found


def _find_any(text: str, at: int, chars: str, limit: int) -> int:
    """The first place from `at` that holds one of `chars`, or else `limit` or the text's end."""
    for char in chars:
        found = text.find(char, at, limit)
        if found >= 0:
            limit = found
    return min(limit, len(text))


def _is_at(text: str, at: int, chars: str) -> bool:
    return 0 <= at < len(text) and text[at] in chars


def _starts_word(text: str, at: int) -> bool:
    """Whether a word starts here, be it after `\\n`, `%20` or a colour code."""
    if not _is_at(text, at - 1, BASE62):
        return True
    lead = text[max(at - 8, 0) : at]
    is_colour = lead[-1] == "m" and lead[:-1].rstrip(DIGITS + ";").endswith("[")
    return is_colour or lead[-2:-1] == "\\" or lead[-3:-2] == "%"


def _run_end(text: str, at: int, alphabet: str, limit: int | None = None) -> int:
    """The first place from `at` whose character is not in the alphabet, `limit` at most."""
    if limit is not None:
        piece = text[at:limit]
        return at + len(piece) - len(piece.lstrip(alphabet))
    while (end := _run_end(text, at, alphabet, at + 256)) == at + 256:
        at = end
    return end


def _run_start(text: str, at: int, alphabet: str, floor: int = 0) -> int:
    """Where the run of the alphabet that ends at `at` starts, `floor` at least."""
    while at > floor:
        start = max(at - 256, floor)
        if rest := text[start:at].rstrip(alphabet):
            return start + len(rest)
        at = start
    return at


def _word_start(text: str, at: int, alphabet: str, floor: int) -> int:
    """Like `_run_start`, but leaving out the end of a `\\n` or of a colour code."""
    start = _run_start(text, at, alphabet, floor)
    if start < at and _is_at(text, start - 1, "\\") and text[start] in "nrt":
        return start + 1
    if text[max(start - 8, 0) : start].rstrip(DIGITS + ";").endswith("\x1b["):
        return text.find("m", start, min(start + 4, at)) + 1 or start
    return start
