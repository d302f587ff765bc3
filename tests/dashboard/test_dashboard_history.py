import os
import re
import threading
import time
from contextlib import closing, contextmanager, nullcontext

import pytest

from memdeck.history.ingest import indexing
from memdeck.store.db.connection import Store
from memdeck.store.memory import memories
from memdeck.views.core.styled import plain
from memdeck.views.history import model as view
from memdeck.views.history import rendering
from support.cases.history_cases import found, other, past  # noqa: F401
from support.fronts.dashboard import dashboard


def settled(ui):
    """Wait for the indexer, and for the screen to take in what it found."""
    ui.app.shell.indexer.wait()
    return ui.press("escape")  # which reloads now, rather than at the next tick


@pytest.fixture
def sessions(past, other):  # noqa: F811
    work = past("pool").user("checkout hangs under load").run("ls").run("cat retry.py")
    work.reply("The pool is exhausted: retry() leaks a connection.").edit("retry.py")
    work.reply("The pool no longer runs dry.")
    past("docs", at=work.time + 100).user("write the [/bold] release notes \x1b[31m").reply("Done.")
    past("blog", other).user("the blog's pool of images is too large")


@pytest.fixture(params=[(110, 30), (80, 24)], ids=["110x30", "80x24"])
def ui(sessions, request):
    indexing.refresh()
    with dashboard(size=request.param) as driver:
        yield settled(driver.press("5"))


def test_nothing_is_indexed_until_the_user_asks(sessions, store):
    with dashboard() as ui:
        assert "index your agents' past sessions" in ui.screen
        assert "not indexed yet" in ui.press("5").screen
        assert not indexing.is_started()
        assert "checkout hangs under load" in settled(ui.press("1", "I")).screen


def test_the_latest_sessions_are_listed_as_text(ui):
    assert "write the [/bold] release" in ui.cursor
    assert "\x1b" not in ui.screen
    assert "blog" not in ui.screen


def test_search_opens_the_reader_at_the_hit_with_calls_folded(ui):
    screen = ui.press("/", *"exhaust", "enter").screen
    assert "checkout hangs" in ui.cursor
    assert "▸ 2 tool calls" in screen
    assert "hit 1 of 1" in screen


def test_the_reader_calls_a_prompt_automated(past):  # noqa: F811
    past("team").user("tidy up").user('<agent-message from="a1">Ship it</agent-message>')
    indexing.refresh()
    with dashboard() as ui:
        assert re.search("automated +<agent-message", settled(ui.press("5")).screen)


def test_hits_are_stepped_through(ui):
    ui.press("/", *"pool", "enter")
    assert "1 in other projects" in ui.screen
    before = ui.app.page.messages.cursor
    assert ui.press(")").app.page.messages.cursor != before
    assert ui.press("(").app.page.messages.cursor == before


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("pool project:all", {"pool", "blog"}),
        ("pool agent:codex", set()),
        ("file:retry.py", {"pool"}),
        ("since:1h", set()),
        ('file:"retry.py" since:"2 weeks"', {"pool"}),
    ],
)
def test_filters(ui, typed, expected):
    ui.press("/", *typed, "enter")
    assert {hit.session.id for hit in ui.app.page.found.hits} == expected


def test_a_message_is_promoted_to_a_memory_linked_to_its_session(ui, store):
    ui.press("/", *"exhausted", "enter", "n", "ctrl+s")
    memory = memories.get(store, 1)
    assert memory.text == "The pool is exhausted: retry() leaks a connection."
    assert "session:pool" in memory.tags


def test_forgetting_asks_first_and_lasts(ui, store):
    assert "for good" in ui.press("j", "x").screen
    ui.press("escape")
    assert found(store, "exhausted") == ["pool"]
    ui.press("x", "enter")
    assert "checkout hangs" not in ui.screen
    assert found(store, "exhausted") == []


def test_a_handoff_is_previewed_and_copied(ui):
    ui.press("j", "H", *"codex", "enter", "enter")
    assert "checkout hangs under load" in ui.app.clipboard


@pytest.mark.skipif(os.name == "nt", reason="the stand-in agent is a shell script")
def test_resume_shows_the_command_and_then_runs_it(ui, tmp_path, project, monkeypatch):
    agent = tmp_path / "claude"
    agent.write_text(f'#!/bin/sh\necho "$PWD $*" > "{tmp_path}/ran"\n')
    agent.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(ui.app, "suspend", nullcontext)  # there is no terminal to hand over
    assert "claude --resume pool" in ui.press("j", "r").screen
    assert not (tmp_path / "ran").exists()
    ui.press("enter")
    assert (tmp_path / "ran").read_text() == f"{project} --resume pool\n"


def test_all_projects_lists_every_projects_sessions(ui):
    screen = settled(ui.press("P", *"all pro", "enter", "5")).screen
    assert "the blog's pool" in screen and "checkout hangs" in screen
    assert "New memory in shop" in ui.press("n").screen


def test_quitting_does_not_wait_for_the_indexer(project, monkeypatch):
    gone = threading.Event()
    monkeypatch.setattr(indexing, "refresh", lambda *_, **__: gone.wait(8))
    with dashboard() as ui:
        indexer = ui.press("I").app.shell.indexer
    assert indexer.running
    gone.set()


def test_a_named_project_is_searched_however_well_others_match(past, other, store):  # noqa: F811
    for number in range(41):
        past(f"near-{number}").user("pool")
    past("far", other, at=time.mktime((2020, 3, 5, 12, 0, 0, 0, 0, -1))).user("a pool of images")
    indexing.refresh()
    shown = view.find(store, "project:billing pool")
    assert [hit.session.id for hit in shown.hits] == ["far"]
    assert shown.rows([0])[0][1][0][0] == "Mar'20"


def test_a_hit_in_a_subagent_hands_off_the_whole_session(past):  # noqa: F811
    past("main").user("split the ledger")
    past("agent-1", parent="main").user("the quokka part")
    indexing.refresh()
    with dashboard() as ui:
        settled(ui.press("5")).press("/", *"quokka", "enter", "H", *"codex", "enter", "enter")
        assert "split the ledger" in ui.app.clipboard


@contextmanager
def reading(*keys, size=(110, 30)):
    """A dashboard on History, after these keys."""
    indexing.refresh()
    with dashboard(size=size) as ui:
        yield settled(ui.press("5")).press(*keys)


def numbered(lines):
    return "\n".join(f"line {number} of the log" for number in range(lines))


def test_a_matched_message_opens_at_the_match_and_scrolls_to_both_ends(past):  # noqa: F811
    past("long").user(f"first words\n{numbered(300)}\nthe zebra\n{numbered(400)}\nlast words")
    with reading("/", *"zebra", "enter", "tab", "tab") as ui:
        assert "│ the zebra" in ui.screen
        assert "│ the zebra" in ui.press("z").screen
        assert "first words" in ui.press("g").screen
        assert "last words" in ui.press("G").screen


def test_a_match_deep_in_one_long_line_is_in_view(past):  # noqa: F811
    past("long").user("words " * 1500 + "the zebra crossing")
    with reading("/", *"zebra", "enter", "tab", "tab", "z") as ui:
        assert "crossing" in ui.screen


def test_a_message_of_any_length_is_read_to_its_end_in_parts(past):  # noqa: F811
    past("long").user(numbered(2500))
    with reading("tab", "tab", "z") as ui:
        assert "part 1 of" in ui.screen
        seen = []
        while "no later part" not in ui.footer:
            seen += re.findall(r"line (\d+) of", ui.app.page.message.document.plain)
            ui.press("]")
        assert seen == [str(number) for number in range(2500)]


def test_a_session_is_read_whole_with_its_markdown_and_code_rendered(past):  # noqa: F811
    session = past("whole").user("why is __init__ **slow**?").run("make test", numbered(30))
    session.reply("## Cause\n\nThe **pool** leaks:\n\n- in `retry()`\n\n```python\nreturn 1\n```")
    session.edit("retry.py", "def retry():\n    pass")
    with reading("enter", "enter", size=(100, 45)) as ui:
        shown = [line.strip("│ ") for line in ui.lines]
        for line in (
            "why is __init__ **slow**?",
            "make test",
            "… 24 more lines",
            "Cause",
            "The pool leaks:",
            "• in retry()",
            "return 1",
            "def retry():",
        ):
            assert line in shown
        spans = [span for _, line in ui.app.page.message.document.paragraphs for span in line]
        assert {("pool", "strong"), ("return", "accent"), ("def", "accent")} <= set(spans)
        assert "line 29 of the log" in ui.press("escape", "j", "enter").screen


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<b>bold</b> <script>x</script>", "<b>bold</b> <script>x</script>"),
        ("[docs](http://a.example/b)", "docs (http://a.example/b)"),
        ("[1]: http://a.example", "[1]: http://a.example"),
        ("| a | bb |\n|---|---|\n| ccc | d |", "a   │ bb\nccc │ d"),
        ("3. one\n   - two\n4. three", "3. one\n   • two\n4. three"),
        ("```nothing-known\n\tx\n```", "│     x"),
        ("> " * 300 + "deep", "deep"),
    ],
    ids=["html", "link", "reference", "table", "lists", "code", "nested"],
)
def test_rendering_markdown_loses_no_text(text, shown):
    assert shown in "\n".join(map(plain, rendering.markdown(text)))


def test_the_open_session_grows_and_the_reader_stays_where_it_is(past, monkeypatch):  # noqa: F811
    monkeypatch.setattr("memdeck.views.history.page._INDEXED_EVERY", 0)
    session = past("growing").user("start here").reply(f"{numbered(60)}\nlast words")
    with reading("enter", "space", "tab", "G") as ui:
        session.user("and one more request")
        ui.poll().app.shell.indexer.wait()
        monkeypatch.setattr("memdeck.views.history.page._INDEXED_EVERY", 3600)
        assert "and one more request" in ui.poll().screen
        assert "│ last words" in ui.screen
        assert (ui.app.page.marks, ui.app.page.messages.cursor) == ({0}, 1)


def test_a_promoted_message_is_not_cut_and_an_emptied_one_is_not_saved(past, store):  # noqa: F811
    text = " ".join(f"word{number}" for number in range(650))
    past("long").user(text).reply("The last reply.")
    with reading("enter", "n", "ctrl+s") as ui:
        assert len(text) > 4_000
        assert memories.get(store, 1).text == text
        assert "New memory" in ui.press("j", "n", *["backspace"] * 15, "ctrl+s").screen
        assert memories.count_active(store) == 1


def test_another_projects_message_is_promoted_into_that_project(sessions, store, other):  # noqa: F811
    with (
        reading("/", *"images project:all", "enter", "n") as ui,
        closing(Store.at(str(other))) as its,
    ):
        assert "New memory in billing" in ui.screen
        assert "billing: " in ui.press("ctrl+s").footer
        assert (memories.count_active(store), memories.count_active(its)) == (0, 1)
        ui.press("u")
        assert memories.count_active(its) == 0
