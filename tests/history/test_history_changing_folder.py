"""A session that changes folder is indexed alike, whether at once or a record at a time."""

import pytest

from memdeck.history.ingest import indexing
from memdeck.history.search import by_file
from support.cases.history_cases import everything, texts
from support.readers.story import (
    PATCH,
    claude,
    codex_header,
    function,
    lines,
    output,
    rollout,
    said,
    use,
    write,
)

THREAD = "01990000-0000-7000-8000-000000000000"
FIRST_PART = f".codex/sessions/rollout-2026-03-04T05-06-07-{THREAD}.jsonl"
LATER_PART = FIRST_PART.replace(".jsonl", f"_{THREAD[:-1]}1.jsonl")


@pytest.fixture(params=["at once", "a record at a time"])
def index(request, user, configure):
    """Write a transcript and index it, with the folder `clients` of `billing` excluded."""
    configure(f"exclude = [{str(user / 'billing' / 'clients')!r}]")

    def run(name, *records):
        first = len(records) if request.param == "at once" else 1
        for count in range(first, len(records) + 1):
            write(user / name, lines(*records[:count]))
            indexing.refresh()

    return run


def header(folder):
    return codex_header(id=THREAD, cwd=str(folder))


def turn_in(folder):
    return rollout({"cwd": str(folder)}, "turn_context")


def prompt(words):
    return rollout(said("user", words))


def command(line, printed="ok"):
    return rollout(function(line, "exec_command", {"cmd": line})), rollout(output(line, printed))


def patch(path):
    given = {"input": PATCH.replace("cart.py", path)}
    return rollout(function(path, "apply_patch", given)), rollout(output(path, "Success."))


def test_a_codex_command_is_judged_from_the_folder_of_its_turn(index, user, home):
    start = header(user / "shop"), turn_in(user / "shop"), turn_in(user / "billing")
    index(FIRST_PART, *start, *command("cat clients/zqclient"), *command("make"))
    assert texts(THREAD) == ["make"]
    assert "zqclient" not in everything(home)


def test_a_relative_path_starts_at_the_folder_of_its_turn(index, user, home):
    start = header(user / "shop"), turn_in(user / "billing")
    index(FIRST_PART, *start, *patch("clients/zqclient.py"), *patch("tax.py"))
    assert texts(THREAD) == [str(user / "billing" / "tax.py")]
    assert by_file.blame(None, str(user / "shop" / "tax.py")) == []
    assert "zqclient" not in everything(home)


def test_an_open_call_keeps_the_folder_in_which_it_was_made(index, user):
    call, result = command("ls clients")
    moves = turn_in(user / "shop"), call, turn_in(user / "docs")
    index(FIRST_PART, header(user / "billing"), *moves, result)
    assert texts(THREAD) == ["ls clients"]


def test_a_later_part_goes_on_in_the_folder_of_the_part_before(index, user):
    shop, billing = user / "shop", user / "billing"
    index(FIRST_PART, header(shop), turn_in(billing), prompt("one"))
    before, after = command("cat clients/a"), command("cat clients/b")
    index(LATER_PART, header(shop), *before, turn_in(billing), *after, prompt("two"))
    assert texts(THREAD) == ["one", "two"]


def test_a_later_part_stays_in_an_excluded_folder(index, user):
    shop, clients = user / "shop", user / "billing" / "clients"
    index(FIRST_PART, header(shop), prompt("one"), turn_in(clients))
    left_out = prompt("zqclient"), turn_in(clients), prompt("zqclient")
    index(LATER_PART, header(shop), *left_out, turn_in(shop), prompt("two"))
    assert texts(THREAD) == ["one", "two"]


def in_claude_code(words, line):
    call = claude("assistant", [use("c1", "Bash", {"command": line})], cwd=None)
    return [claude("user", each) for each in words], call


def in_qwen(words, line):
    def record(kind, role, part):
        return {"type": kind, "message": {"role": role, "parts": [part]}}

    call = {"functionCall": {"name": "run_shell_command", "args": {"command": line}}}
    prompts = [record("user", "user", {"text": each}) for each in words]
    return prompts, record("assistant", "model", call)


def in_codebuddy(words, line):
    return [said("user", each) for each in words], function("c1", "Bash", {"command": line})


@pytest.mark.parametrize(
    ("name", "records"),
    [
        (".claude/projects/shop/s1.jsonl", in_claude_code),
        (".qwen/projects/shop/chats/s1.jsonl", in_qwen),
        (".codebuddy/projects/shop/s1.jsonl", in_codebuddy),
    ],
    ids=["claude", "qwen", "codebuddy"],
)
def test_a_record_that_names_no_folder_is_in_the_last_one_named(index, user, name, records):
    (one, two, three), call = records(["one", "two", "three"], "cat clients/zqclient")
    shop, billing = ({"cwd": str(user / folder)} for folder in ("shop", "billing"))
    index(name, one | shop, two | billing, call, three | billing)
    assert texts("s1") == ["one", "two", "three"]
