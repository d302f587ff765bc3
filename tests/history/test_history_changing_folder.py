"""A session that changes folder is indexed alike, whether at once or a record at a time."""

from random import Random

import pytest

from memdeck.history.ingest import indexing
from memdeck.history.readers import read_file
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


def test_an_open_call_keeps_the_folder_of_the_part_before(index, user):
    shop, billing = user / "shop", user / "billing"
    call, result = patch("tax.py")
    index(FIRST_PART, header(shop), turn_in(billing))
    index(LATER_PART, header(shop), call, turn_in(shop), result)
    assert texts(THREAD) == [str(billing / "tax.py")]


def test_a_later_part_is_not_read_again_once_it_has_named_its_folder(user):
    start = header(user / "shop"), turn_in(user / "shop"), prompt("one")
    write(user / FIRST_PART, lines(*start))
    (before,) = read_file("codex", str(write(user / LATER_PART, lines(*start))))
    path = write(user / LATER_PART, lines(*start, prompt("two")))
    (batch,) = read_file("codex", str(path), before.cursor)
    assert [event.text for event in batch.events] == ["two"]


def random_part(chance, user):
    """A rollout in which prompts, calls and results fall among changes of folder."""
    records, results = [header(user / "shop")], []
    for number in range(chance.randrange(3, 16)):
        folder = user / chance.choice(["shop", "billing", "billing/clients"])
        path = chance.choice([f"clients/{number}.py", f"{number}.py"])
        call, result = chance.choice([command(f"cat {path}"), patch(path)])
        choices = [turn_in(folder), prompt(f"Prompt {number}"), call, *results[:1]]
        records.append(record := chance.choice(choices))
        if record is call:
            results.append(result)
        elif record in results:
            results.remove(record)
    return records


def read_in_passes(path, records, counts):
    """The events of a rollout that is read when it has each of these numbers of records."""
    cursor, events = None, []
    for count in (*counts, len(records)):
        for batch in read_file("codex", str(write(path, lines(*records[:count]))), cursor):
            cursor, events = batch.cursor, ([] if batch.replace else events) + batch.events
    return events


def test_a_random_thread_is_read_alike_in_any_passes(user, configure):
    configure(f"exclude = [{str(user / 'billing' / 'clients')!r}]")
    for seed in range(150):
        chance = Random(seed)
        for path in (user / FIRST_PART, user / LATER_PART):
            records = random_part(chance, user)
            counts = [count for count in range(1, len(records)) if chance.random() < 0.5]
            assert read_in_passes(path, records, counts) == read_in_passes(path, records, []), seed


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
