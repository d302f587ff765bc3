"""The forms in which commands, errors, paths and identifiers are compared. Hooks load this."""

LONGEST_COMMAND = 400
_LONGEST_LINE = 300
_MOST_LINES = 50  # from each end of an output, and of errors from its middle
_LABELS = ("error", "exception", "fatal", "panic")
_BEFORE_A_CODE = ("error", "errno", "status", "code", "http", "exit", "signal")
_BEFORE_A_HOST = (
    *"econnrefused econnreset etimedout ehostunreach eaddrinuse tcp udp".split(),
    *("connect to", "connecting to", "connection to"),
)
_DOMAINS = (".com", ".net", ".io", ".internal")
_EPHEMERAL = 32768  # the first port that a system hands out at random
_HEX = "0123456789abcdef"
_PUNCTUATION = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) == "_")}
_PUNCTUATION |= dict.fromkeys(map(ord, "‘’“”"), " ")  # as gcc quotes in a UTF-8 locale
# `A` for a capital or `_`, `a` for another letter or a digit, and a space for the rest.
_KINDS = bytes(ord(_PUNCTUATION.get(code, "A" if 65 <= code <= 95 else "a")) for code in range(256))


def command_key(command: str) -> str:
    return " ".join(word for word in command.split() if word != "2>&1")[:LONGEST_COMMAND]


def command_line(command: str) -> str:
    """As it ran, on one line."""
    return " ".join(command.split())[:LONGEST_COMMAND]


def relative_path(path: str, folder: str) -> str | None:
    """The path from a folder that holds it, with forward slashes. It may be another system's."""
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
    if folder and (path + "/").startswith(folder + "/"):
        return path[len(folder) + 1 :]
    return None


def output_lines(output: str) -> list[str]:
    """The lines that hold a word, without colour codes."""
    lines = output.splitlines()
    if len(lines) > 2 * _MOST_LINES:
        middle = slice(_MOST_LINES, -_MOST_LINES)
        lines[middle] = [line for line in lines[middle] if "rror" in line][:_MOST_LINES]
    plain = (_uncoloured(line[: 2 * _LONGEST_LINE]).strip()[:_LONGEST_LINE] for line in lines)
    return [line for line in plain if any(map(str.isalpha, line))]


def is_labelled(line: str) -> bool:
    """Whether a line has the shape `KeyError: ...`, `error[E0425]: ...` or `error TS2304: ...`."""
    for part in line.lower().split(":")[:-1]:
        words = part.partition("[")[0].rsplit(None, 2)
        if len(words) > 1 and words[-1][-1].isdigit():
            words.pop()
        if words and words[-1].endswith(_LABELS):
            return not line.endswith(":")
    return False


def error_line(lines: list[str]) -> str:
    """The line that tells one failure from another: the first labelled one, or else the last.

    A line that only repeats an exit status, or a count, gives way to the one before it.
    """
    telling = [line for line in lines if not _is_summary(line)] or lines
    for line in telling:
        if ":" in line and is_labelled(line):
            return line
    with_source = [line for line in telling[-3:] if ": " in line]
    return (with_source or telling or [""])[-1]


def signature(line: str) -> str:
    """An error without what differs between two runs: numbers, ids, and the folders of paths.

    Statuses and well-known ports stay.
    """
    given = line.lower().removeprefix("e  ").split()
    chunks = [
        chunk if chunk.isalpha() else _without_folders(chunk) + _port(given, at)
        for at, chunk in enumerate(given)
    ]
    words: list[str] = []
    for word in " ".join(chunks).translate(_PUNCTUATION).split():
        is_code = word.isdigit() and len(word) <= 3 and words and words[-1] in _BEFORE_A_CODE
        if word.isalpha() or is_code or not _varies(word):
            words.append(word)
    return " ".join(words)


def identifiers(text: str) -> list[str]:
    """The words that only a programmer writes, such as `retry_budget` and `QueuePool`."""
    kinds = f" {text} ".encode("ascii", "replace").translate(_KINDS).replace(b" A", b" a")
    words = []
    end = 0
    while (inside := kinds.find(b"A", end)) >= 0:
        start, end = kinds.rfind(b" ", 0, inside), kinds.find(b" ", inside)
        if 8 < end - start <= 81:
            words.append(text[start : end - 1])
    return [
        word
        for word in dict.fromkeys(words)
        if not word[0].isdigit()
        and ("_" in word.strip("_") or not (word[1:].islower() or word.isupper()))
    ]


def _uncoloured(line: str) -> str:
    first, *rest = line.split("\x1b[")
    return first + "".join(part.lstrip("0123456789;")[1:] for part in rest)


def _is_summary(line: str) -> bool:
    words = line[-60:].lower().translate(_PUNCTUATION).split()
    ends_in_status = len(words) > 1 and words[-1].isdigit() and words[-2] in _BEFORE_A_CODE
    first = line.strip("=-* ").partition(" ")[0]
    return first.isdigit() or (ends_in_status and ("exit" in line.lower() or "***" in line))


def _without_folders(chunk: str) -> str:
    """Of a relative path, only where a line's number follows: `@acme/pay.js` is a name."""
    if "/" not in chunk and "\\" not in chunk:
        return chunk
    path = chunk.lstrip("'\"`([‘“")
    name = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
    is_absolute = path.startswith(("/", "~/")) or path[1:3] == ":\\"
    has_line = name.replace("(", ":").partition(":")[2][:1].isdigit() and "://" not in path
    return name if is_absolute or has_line else chunk


def _port(chunks: list[str], at: int) -> str:
    """A word for the port that a chunk names. `db:5432` needs a context that `a.py:12` lacks."""
    chunk = chunks[at]
    if at and chunks[at - 1] == "port":
        number = chunk
    elif chunk.startswith("port="):
        number = chunk.removeprefix("port=")
    elif ":" in chunk:
        _, is_url, address = chunk.rpartition("://")
        host, _, number = address.partition("/")[0].rstrip(":.,;'\"`)]").rpartition(":")
        host = host.lstrip("'\"`([")
        is_host = (
            (is_url and ":" not in host.rpartition("@")[2])
            or host == "localhost"
            or host.endswith(_DOMAINS)
            or ("::" in host and not host.strip(_HEX + ":.]"))
            or (host.count(".") == 3 and host.replace(".", "").isdecimal())
            or " ".join(chunks[max(at - 2, 0) : at]).rstrip(":").endswith(_BEFORE_A_HOST)
        )
        if not is_host:
            return ""
    else:
        return ""
    number = number.rstrip(":.,;)")
    is_kept = len(number) <= 5 and number.isdecimal() and int(number) < _EPHEMERAL
    return f" port{number}" if is_kept else ""


def _varies(word: str) -> bool:
    return word[0].isdigit() or (len(word) >= 7 and not word.strip(_HEX))
