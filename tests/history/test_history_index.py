"""What gets into the history, and that it stays there once."""

import random
import shutil
import signal
import subprocess
import sys

import pytest

from memdeck.consolidate.extract.input import gather
from memdeck.history import stats
from memdeck.history.db import connection
from memdeck.history.ingest import indexing, read, touched_files
from memdeck.history.search import find, index
from memdeck.history.sources.discovery import discover
from memdeck.store.activity import sessions
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from support.cases.history_cases import everything, found, texts
from support.cases.history_cases import other as other
from support.cases.history_cases import past as past
from support.cases.secrets_made_up import private_key, token
from support.helpers import MEMDECK, git, snapshot
from support.programs import IS_WINE
from support.readers.story import write

NOISE = "line of routine output\n" * 400
WITH_WORKERS = [
    *(sys.executable, "-I", "-c"),
    """from memdeck.history.ingest import indexing, workers
from memdeck.history.search import index
indexing._WORTH_WORKERS = index._FIRST_WAIT = index._LONGEST_WAIT = 0
workers._MOST_SHARED = 2
workers._count = lambda: 3
indexing.refresh(lambda progress: print(flush=True))""",
]

SUMMARY = {"type": "user", "isCompactSummary": True, "message": {"content": "zqclient so far"}}


def indexed():
    with connection.reading() as db:
        return index.open_index(db).searcher().num_docs


def test_every_part_of_a_session_is_found(past, store):
    main = past("main").user("asked").think("pondered").reply("answered")
    main.run("make deploy TARGET=staging").edit("a.py", "rewritten")
    main.run("make", f"heading\n{NOISE}buried\n{NOISE}KeyError: midway\n{NOISE}closing")
    main.user("filler " * 30_000 + "pasted")
    past("agent-1", parent="main").reply("delegated")
    for word in "asked pondered answered staging rewritten heading midway closing pasted".split():
        assert found(store, word) == ["main"], word
    assert found(store, "buried") == []
    [hit] = find.search(store, "delegated").hits
    assert (hit.session.id, hit.subagent) == ("main", "agent-1")


def test_asking_creates_nothing_and_indexing_only_reads(past, store, home, user):
    past("s").user("hello ledger")
    assert not indexing.is_started()
    assert find.search(store, "ledger").hits == find.latest(store) == []
    assert not home.exists()
    before = snapshot(user / ".claude")
    assert (indexing.refresh(), indexing.refresh(), indexing.is_started()) == (1, 0, True)
    assert snapshot(user / ".claude") == before


@pytest.mark.parametrize("seed", range(3))
def test_a_file_read_in_any_pieces_gives_each_message_once(past, seed):
    session = past("s")
    for number in range(12):
        session.user(f"turn {number}").run(f"make {number}")
    whole = session.path.read_bytes()
    for size in [*sorted(random.Random(seed).sample(range(len(whole)), 6)), len(whole)]:
        session.path.write_bytes(whole[:size])
        indexing.refresh()
    assert texts("s") == [text for n in range(12) for text in (f"turn {n}", f"make {n}")]
    assert indexed() == 24


def test_a_rewritten_file_replaces_its_session(past, store):
    past("s").user("original wording")
    indexing.refresh()
    past("s").path.unlink()
    past("s").user("revised")
    assert (found(store, "original"), found(store, "revised"), indexed()) == ([], ["s"], 1)


def test_a_session_in_two_files_is_kept_once(past, user):
    session = past("s").user("one")
    copy = user / ".claude/projects/copy/s.jsonl"
    copy.parent.mkdir()
    shutil.copy(session.path, copy)
    for text in ("two", "three"):
        indexing.refresh()
        session.user(text)
    indexing.refresh()
    assert texts("s") == ["one", "two", "three"]


@pytest.mark.parametrize("damage", ["none", "index deleted"])
def test_a_deleted_transcript_stays_through_rebuilds(past, store, home, damage):
    session = past("s").user("the quarterly ledger")
    past("kept").user("another matter")
    indexing.refresh()
    session.path.unlink()
    if damage == "index deleted":
        shutil.rmtree(next(home.glob("history/index-*")))
        assert found(store, "ledger") == ["s"]
    for _ in range(2):
        indexing.refresh(rebuild=True)
    assert (found(store, "ledger"), texts("s"), indexed()) == (["s"], ["the quarterly ledger"], 2)
    assert len(list(home.glob("history/index-*"))) == 1


def test_a_damaged_index_names_its_remedy(past, cli, home):
    past("s").user("ledger")
    indexing.refresh()
    next(home.glob("history/index-*/meta.json")).write_text("{")
    assert "--rebuild" in cli("history", "search", "ledger", status=1).err
    cli("history", "index", "--rebuild")
    assert cli("history", "search", "ledger", "--json").data


def test_a_newer_history_is_left_untouched(past):
    with connection.locked() as db:
        db.rows("PRAGMA user_version = 99")
    with pytest.raises(MemdeckError, match="newer memdeck"):
        indexing.refresh()


def test_bad_files_cost_only_themselves(past, store, monkeypatch):
    past("empty").path.touch()
    broken = past("broken").user("before")
    with broken.path.open("ab") as file:
        file.write(b"\xff{not json\n")
    broken.user("after")
    past("fault").user("anything")
    read_file = read.read_file
    monkeypatch.setattr(
        read,
        "read_file",
        lambda a, path, c: 1 / 0 if "fault.j" in path else read_file(a, path, c),
    )
    assert found(store, "after") == ["broken"]
    [claude] = [agent for agent in stats.by_agent() if agent.files]
    assert (claude.files, claude.sessions, claude.unread) == (3, 1, 1)
    assert {file["problem"] for file in claude.problems} == {"empty", "broken", None}


def test_a_fault_in_keeping_one_file_costs_the_others_in_its_commit_nothing(past, monkeypatch):
    for name in ("before", "fault", "after"):
        past(name).user(f"said {name}")
    record = touched_files.record
    monkeypatch.setattr(
        touched_files, "record", lambda *a: 1 / 0 if "fault" in a[-1][0].text else record(*a)
    )
    with connection.locked() as db:
        found = sorted(discover(), key=lambda source: len(source.path))
        done = list(read.TranscriptLoader(db).read(found))
        assert [source for source, size in done if size is None] == found
        assert db.rows("SELECT name FROM sessions ORDER BY 1") == [("after",), ("before",)]
        assert db.value("SELECT count(*) FROM blocks") == 2
        assert db.rows("SELECT problem, cursor FROM sources WHERE problem NOT NULL") == [
            ("broken", None)
        ]


def test_long_messages_are_committed_before_many_gather(past, monkeypatch):
    monkeypatch.setattr(read, "_MOST_CHARACTERS", 1000)
    for name in "abc":
        past(name).user("word " * 300)
    with connection.locked() as db:
        next(read.TranscriptLoader(db).read(discover()))
        assert db.value("SELECT count(*) FROM sessions") == 1


def many(past):
    for name in "abcdef":
        session = past(name)
        for number in range(600):
            session.user(f"{name} {number}")


def assert_many_once():
    indexing.refresh()
    assert all(texts(name) == [f"{name} {n}" for n in range(600)] for name in "abcdef")
    assert indexed() == 3600


def test_killed_indexing_resumes(past):
    many(past)
    for reports in (2, 3, 4):
        with subprocess.Popen(WITH_WORKERS, stdout=subprocess.PIPE) as process:
            for _ in range(reports):
                process.stdout.readline()
            process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    assert_many_once()


@pytest.mark.skipif(IS_WINE, reason="Wine does not wake a process that waits for SQLite's lock")
def test_concurrent_indexing_doubles_nothing(past):
    many(past)
    commands = [WITH_WORKERS, WITH_WORKERS, [*MEMDECK, "history", "index"]]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait(60) for process in processes] == [0, 0, 0]
    assert_many_once()


def test_a_death_between_the_two_commits_doubles_nothing(past):
    past("s").user("one").user("two")
    indexing.refresh()
    with connection.locked() as db:
        db.set_state(indexed=0)
    indexing.refresh()
    assert indexed() == 2


def test_search_answers_while_another_process_indexes(past, cli, monkeypatch):
    monkeypatch.setattr(indexing, "_BRIEFLY", 0)
    session = past("s").user("ledger")
    indexing.refresh()
    session.user("more")
    with connection.locked():
        done = cli("history", "search", "ledger", "--json")
    assert done.data and "being indexed" in done.err


def test_secrets_and_private_text_are_kept_nowhere(past, home):
    secret, key = token("github"), private_key()
    session = past("s").user(f"use {secret} <private>zqprompt</private>").think(secret)
    session.write({"type": "custom-title", "customTitle": f"about {secret}"})
    session.run(f"deploy {secret}", f"Error: bad {secret}", 1).edit("a.py", secret)
    session.run("cat key", f"{'x ' * 450}\n{key}\n{NOISE}Error: {secret}\n{NOISE}")
    session.run("echo <private>zqechoed</private>", "zqechoed")
    session.run("cat notes", f"<private>{NOISE}Error: zqhidden\n{NOISE}zqtail")
    indexing.refresh()
    kept = everything(home)
    for text in (secret[4:], key.splitlines()[3], "zqprompt", "zqechoed", "zqhidden", "zqtail"):
        assert text.lower() not in kept
    assert sum(agent.redactions for agent in stats.by_agent()) >= 5


@pytest.mark.parametrize("command", ["memdeck history search x", "cd a && uv run memdeck list"])
def test_memdecks_own_words_are_not_learned_back(past, store, command):
    past("s").user("go <memdeck>recalled</memdeck>").run(command, "recalled").run(
        "cd memdeck", "seen"
    )
    assert (found(store, "recalled"), found(store, "seen")) == ([], ["s"])


def test_a_cline_session_that_is_renamed_gets_its_new_title(user):
    folder = user / ".cline/data/sessions/s1"
    write(folder / "s1.messages.json", {"messages": [{"role": "user", "content": "Fix it"}]})
    for title in ("Cart", "Rounding of prices"):
        write(folder / "s1.json", {"metadata": {"title": title}})
        indexing.refresh()
        assert find.read(None, "s1").session.title == title


def test_an_excluded_project_is_left_out_until_it_is_included(past, other, configure, home):
    past("s", other / "api").user("zqclient ledger")
    configure(f"exclude = [{str(other)!r}]")
    assert found(None, "zqclient") == []
    assert "zqclient" not in everything(home)
    configure("")
    assert found(None, "zqclient") == ["s"]


def test_a_project_excluded_later_is_hidden_and_can_be_erased(past, other, configure, cli, home):
    past("client-1", other).user("zqclient ledger").edit("a.py")
    indexing.refresh()
    configure(f"exclude = [{str(other)!r}]")
    for arguments in (["search", "zqclient"], ["search"], ["blame", "a.py"]):
        assert cli("history", *arguments, "--all", "--json").data == []
    assert cli("history", "search", "zqclient").err == "No session matches.\n"
    cli("history", "show", "client-1", status=1)
    cli("history", "forget", "--excluded")
    assert "zqclient" not in everything(home)


def test_a_session_that_is_named_and_excluded_is_erased_once(past, other, configure, cli):
    past("client-1", other).user("zqclient ledger")
    indexing.refresh()
    configure(f"exclude = [{str(other)!r}]")
    assert cli("history", "forget", "client-1", "--excluded").out == "Erased 1 session.\n"


@pytest.mark.parametrize("stepwise", [True, False])
def test_what_a_session_does_in_an_excluded_folder_is_left_out(
    past, project, other, configure, home, stepwise
):
    configure(f"exclude = [{str(other)!r}]")
    session = past("s").user("before")
    use = {"type": "tool_use", "id": "cd", "name": "Bash", "input": {"command": "cd zqclient"}}
    result = {"type": "tool_result", "tool_use_id": "cd", "content": "zqclient"}
    for cwd, step in (
        (project, lambda: session.add("assistant", [use])),
        (other, lambda: session.add("user", [result])),
        (other / "api", lambda: session.user("zqclient").run("make zqclient").reply("zqclient")),
        ("", lambda: session.reply("zqclient, in a record without a folder")),
        (project, lambda: session.user("after")),
        (project, lambda: session.write({"type": "ai-title", "aiTitle": "zqclient"})),
        (project, lambda: session.write(SUMMARY).run("make")),
    ):
        session.cwd = str(cwd)
        step()
        if stepwise:
            indexing.refresh()
    assert found(None, "zqclient") == []
    assert texts("s") == ["before", "after", "make"]
    assert "zqclient" not in everything(home)


def test_a_visit_to_a_folder_follows_the_exclusions(past, other, configure):
    session = past("s").user("before")
    session.cwd = str(other)
    session.user("zqclient")
    for setting, expected in (("", ["s"]), (f"exclude = [{str(other)!r}]", []), ("", ["s"])):
        configure(setting)
        assert (found(None, "zqclient"), found(None, "before")) == (expected, ["s"])


def test_extraction_reads_nothing_from_an_excluded_folder(past, other, configure, store):
    configure(f"exclude = [{str(other)!r}]")
    transcript = past("s").user("before")
    transcript.cwd = str(other)
    transcript.user("zqclient").reply("zqclient").write(SUMMARY)
    where = {"checkout": store.project.checkout, "branch": "", "transcript": str(transcript.path)}
    with store:
        number = sessions.touch(store, agent="claude", name="s", time=1, **where)
    read = gather(store, sessions.get(store, number), everything=True)
    assert ([message.text for message in read.spoken], read.compacted) == (["before"], "")


def test_unreadable_settings_exclude_everything(past, configure, cli, home):
    past("s").user("ledger")
    configure("exclude = [")
    assert "cannot be read" in cli("history", "index", status=1).err
    assert not (home / "history").exists()


def test_subfolders_and_worktrees_are_the_project(past, project, store, user, other):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "worktree", "add", user / "tree")
    for name, cwd in {"a": project / "gone", "b": user / "tree", "c": other, "d": user}.items():
        past(name, cwd).user("ledger")
    assert sorted(found(store, "ledger")) == ["a", "b"]
    assert find.search(store, "ledger").elsewhere == 2
    shutil.rmtree(user / "tree")
    past("e", user / "tree/src").user("ledger")
    indexing.refresh(rebuild=True)
    assert sorted(found(store, "ledger")) == ["a", "b", "e"]


@pytest.mark.parametrize("indexed_first", [True, False])
def test_a_moved_repository_keeps_its_history(
    past, project, store, user, monkeypatch, indexed_first
):
    store.register()
    past("s", project / "src").user("ledger")
    if indexed_first:
        indexing.refresh()
    monkeypatch.chdir(user)  # Windows cannot rename the current folder
    moved = Store.at(str(project.rename(user / "moved")))
    moved.register()
    assert found(moved, "ledger") == ["s"]
    (project / ".git").mkdir(parents=True)
    indexing.refresh(rebuild=True)
    assert (found(moved, "ledger"), found(Store.at(str(project)), "ledger")) == (["s"], [])


@pytest.mark.parametrize(
    ("command", "status", "size"),
    [
        ("sed -n '1,240p' src/pay.py", 0, 300),
        ("nl -ba src/pay.py | sed -n '1,240p'", 0, 300),
        ("sed -n '1,240p' src/pay.py", 2, 2000),
        ("make | sed -n 1,240p", 0, 1000),
        ("sed -n 1,9p a.py && make", 0, 1000),
    ],
)
def test_how_much_of_a_long_output_is_kept(past, command, status, size):
    past("s").run(command, NOISE * 3, status)
    indexing.refresh()
    assert [len(message.output) for message in find.read(None, "s").messages] == [size]
