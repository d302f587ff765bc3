"""Errors and their fixes, and what hooks look up."""

import json
import subprocess
import sys
from pathlib import Path

import apsw
import pytest
from history_cases import other as other
from history_cases import past as past
from test_hook_imports import SLOW

from memdeck.history import commands, fixes, indexing, lookups, search, signatures
from memdeck.store.files import history_path

ROOT = Path(__file__).parents[1]
MISSING = "ModuleNotFoundError: No module named 'yaml'"


def signed(output):
    return signatures.signature(signatures.error_line(signatures.output_lines(output)))


def mend(session, error=MISSING, command="pytest -q"):
    session.run(command, f"collecting\n{error}", 1).run("git status").run("uv add pyyaml")
    return session.run(command)


@pytest.mark.parametrize(
    ("one", "two"),
    [
        ("/home/a/x.go:9:2: undefined: Pay", "/tmp/b/x.go:31:7: undefined: Pay"),
        ("src/a.ts(12,5): error TS2304: no Foo", "lib\\a.ts(3,1): error TS2304: no Foo"),
        ("./pay/x.go:9:2: undefined: Pay", "x.go:31:7: undefined: Pay"),
        ("a.c:1:2: error: ‘foo’ undeclared", "a.c:1:2: error: 'foo' undeclared"),
        ("timed out after 3.2s (id 9fe01ab2)", "timed out after 10s (id c41d07aa)"),
        (f"\x1b[31mE   {MISSING}\x1b[0m\n=== 1 error in 0.2s ===", MISSING),
        (f"Traceback:\n  except KeyError:\n{MISSING}", MISSING),
        ("sh: 1: just: not found\nmake: *** [all] Error 127", "sh: 3: just: not found"),
        ("connect ECONNREFUSED 127.0.0.1:41234", "connect ECONNREFUSED 127.0.0.1:32768"),
        ("db.py:12: ConnectionError: refused", "db.py:31: ConnectionError: refused"),
        ("Error: at file:///app/a.js:12:5", "Error: at file:///app/a.js:31:7"),
        ("Error: at webpack://a.js:12:5", "Error: at webpack://a.js:31:7"),
        ("Makefile:12: missing separator", "Makefile:31: missing separator"),
        ("Error: down at 10:15:02", "Error: down at 11:16:03"),
        ("error[E0425]: no `x`\nerror: could not compile", "error[E0425]: no `x`"),
    ],
)
def test_one_error_has_one_signature(one, two):
    assert signed(one) == signed(two) != ""


@pytest.mark.parametrize(
    ("one", "two"),
    [
        (MISSING, MISSING.replace("yaml", "toml")),
        ("Cannot find module '@acme/pay'", "Cannot find module '@other/pay'"),
        ("no route to https://a.example/v1:1", "no route to https://b.example/v1:1"),
        ("HTTP 404 from the registry", "HTTP 500 from the registry"),
        ("a.ts(1,2): error TS2304: no", "a.ts(1,2): error TS2305: no"),
    ],
)
def test_other_errors_have_others(one, two):
    assert signed(one) != signed(two)


@pytest.mark.parametrize("error", [MISSING, 'relation "orders" is absent', "数据库连接失败"])
def test_a_fix_is_what_came_between_the_failure_and_the_pass(past, cli, error):
    mend(past("s"), error)
    [row] = cli("history", "fix", error, "--json").data
    assert (row["error"], row["fix"], row["session"]) == (error, "ran `uv add pyyaml`", "s")


@pytest.mark.parametrize(
    ("said", "marks"),
    [
        ("The user doesn't want to proceed with this tool use.", {}),
        ("<tool_use_error>Cancelled: parallel tool call</tool_use_error>", {}),
        ("This command requires approval", {"toolDenialKind": "user-rejected"}),
    ],
)
def test_a_command_that_was_stopped_has_not_failed(past, cli, said, marks):
    for name in ("one", "two"):
        session = past(name)
        call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make deploy"}}
        result = {"type": "tool_result", "tool_use_id": "c", "content": said, "is_error": True}
        session.add("assistant", [call])
        session.write({"type": "user", "message": {"content": [result]}} | marks)
        session.run("git tag v1").run("make deploy")
    assert cli("history", "friction", "--json").data == []
    assert cli("history", "fix", said, "--json").data == []
    assert [m.outcome for m in search.read(None, "one").messages] == ["", "passed", "passed"]


def test_a_fix_is_found_from_a_part_or_from_a_whole_output(past, cli):
    mend(past("s"))
    assert cli("history", "fix", "No module named 'yaml'", "--json").data
    assert cli("history", "fix", "-", "--json", stdin=f"x\n{MISSING}\n1 failed".encode()).data
    assert cli("history", "fix", "No module named 'toml'", "--json").data == []


def test_a_fix_is_paired_across_readings_and_leaves_out_what_did_not_help(past, store):
    session = past("s").run("make", MISSING, 2).run("make clean").run("make", MISSING, 2)
    for step in (lambda: session.edit("setup.py"), lambda: session.run("make 2>&1"), str):
        indexing.refresh()
        step()
    assert [fix.fix for fix in fixes.fix(store, MISSING)] == ["edited setup.py"]


def test_neither_a_retry_nor_an_unfinished_attempt_is_a_fix(past, store):
    past("flaky").run("make", MISSING, 1).run("ls").run("make")
    past("open").run("make", MISSING, 1).run("uv add pyyaml")
    indexing.refresh()
    assert fixes.fix(store, MISSING) == []
    assert [(error.sessions, error.fix) for error in fixes.friction(store)] == [(2, "")]


@pytest.mark.parametrize(
    ("passed", "expected"),
    [
        ("CI=1 pytest", True),
        ("python3 -m pytest", True),
        (".venv/bin/pytest", True),
        ("pytest -p no:cacheprovider", True),
        ("pytest --version", False),
        ("pytest tests/one.py", False),
        ("pip install pytest", False),
    ],
)
def test_another_form_of_a_command(passed, expected):
    assert commands.is_variant("pytest", passed) == expected


@pytest.mark.parametrize(
    "error",
    [
        "Error: connect ECONNREFUSED 127.0.0.1:{}",
        "Error: connect ECONNREFUSED ::1:{}",
        "Error: no answer from localhost:{}.",
        "Error: no answer from http://db:{}/health",
        "dial tcp db:{}: connection refused",
        "Failed to connect to db port {}: refused",
    ],
)
def test_a_fix_is_offered_only_for_the_same_port(past, store, error):
    mend(past("s"), error.format(5432), "npm test")
    indexing.refresh()
    assert lookups.fix_for(store, "npm test", error.format(5432), "")
    assert lookups.fix_for(store, "npm test", error.format(6379), "") == []
    assert fixes.fix(store, error.format(6379)) == []


@pytest.mark.parametrize(
    ("output", "worked"),
    [
        ("ImportError: cannot import name foo\n1 error", False),
        ("=== 2 failed, 3 passed in 1s ===", False),
        ("FAILED tests/a.py::test_b", False),
        ("5 passed, 0 failed, 0 errors", True),
    ],
)
def test_a_piped_command_worked_only_if_it_printed_no_error(past, store, output, worked):
    command = "pytest -x tests/ 2>&1 | tail -5"
    past("s").run("make", MISSING, 1).run(command, output).run("make")
    indexing.refresh()
    assert [used.command for used in fixes.how(store, "pytest")] == [command] * worked
    assert [fix.ran for fix in fixes.fix(store, MISSING)] == [[command]] * worked


def test_without_a_pipe_the_exit_status_decides(past, store):
    past("s").run("pytest -k 'a|b' || true", MISSING)
    indexing.refresh()
    assert fixes.how(store, "pytest")


def test_how_lists_what_passed(past, cli):
    past("a").run("uv run pytest -x").run("pytest", "no", 127).run("mypytest").run("cat pytest")
    past("b").run("uv run pytest -x").run("cd api && bin/pytest")
    rows = cli("history", "how", "pytest", "--json").data
    assert [row["command"] for row in rows] == ["uv run pytest -x", "cd api && bin/pytest"]


def every_lookup(store, besides="now"):
    return [
        lookups.recent_sessions(store, besides, 3),
        lookups.for_prompt(store, "why is retry_budget so low?", besides),
        lookups.for_prompt(store, f"I get {MISSING}", besides),
        lookups.about_file(store, f"{store.project.checkout}/src/pay.py", besides),
        lookups.about_command(store, "pytest  -q", besides),
        lookups.fix_for(store, "python app.py", f"Traceback\n{MISSING}", besides),
    ]


def work(session):
    session.user("Mend the payments").edit("src/pay.py")
    mend(session).reply("Done. The retry_budget is 3, as the gateway bans more.")
    indexing.refresh()


def test_lookups(past, store):
    work(past("s"))
    [recent], [word], [quoted], [file], [command], [fix] = every_lookup(store)
    assert (recent.agent, recent.session, recent.subject) == ("claude", "s", "Mend the payments")
    assert word.text.startswith("The retry_budget is 3")
    assert (file.subject, file.text) == ("src/pay.py", "Mend the payments")
    assert quoted == command == fix
    assert (fix.subject, fix.text) == (MISSING, "ran `uv add pyyaml`")


def test_lookups_create_nothing_and_survive_damage(store, home):
    assert not any(every_lookup(store))
    assert not home.exists()
    (home / "history").mkdir(parents=True)
    Path(history_path()).write_text("not a database" * 100)
    assert not any(every_lookup(store))


def test_lookups_keep_to_this_project_and_to_other_sessions(past, store, other, project, configure):
    work(past("away", other))
    work(past("now"))
    work(past("agent-1", parent="now"))
    work(past("hidden", project / "vendor"))
    configure(f"exclude = [{str(project / 'vendor')!r}]")
    store.load_settings()
    assert not any(every_lookup(store))


def test_a_command_is_worth_a_note_only_until_it_passes_again(past, store):
    past("a", at=1e9).run("pytest -q", "pytest: not found", 127).run("uv run pytest -q")
    past("b", at=1e9).run("make", "Error: a is not b", 1).edit("a.py").run("make")
    indexing.refresh()
    assert lookups.about_command(store, "pytest -q", "")[0].text == "ran it as `uv run pytest -q`"
    assert lookups.about_command(store, "make", "") == []
    past("c").run("pytest -q")
    indexing.refresh()
    assert lookups.about_command(store, "pytest -q", "") == []


def test_ordinary_prompts_find_nothing_even_when_they_were_said_before(past, store):
    prompts = json.loads((ROOT / "bench/recall-dev.json").read_text(encoding="utf-8"))["prompts"]
    ordinary = [prompt["text"] for prompt in prompts if prompt["kind"] == "none"]
    session = past("s")
    for text in ordinary:
        session.user(text)
    for name in "abcd":
        past(name).user("look at ledger_entry")
    indexing.refresh()
    assert [
        text for text in [*ordinary, "ledger_entry?"] if lookups.for_prompt(store, text, "")
    ] == []


def test_lookups_load_nothing_slow(past, tmp_path):
    work(past("s"))
    (tmp_path / "memdeck").symlink_to(ROOT)
    code = f"""import sys; sys.path += {[str(tmp_path), str(Path(apsw.__file__).parents[1])]!r}
from memdeck.store.database import Store
store = Store.at(".")
before = set(sys.modules)
from memdeck.history import lookups
assert lookups.for_prompt(store, "retry_budget", "")
assert lookups.about_command(store, "pytest -q", "")
print(*set(sys.modules) - before)"""
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", code], text=True).split()
    assert not SLOW.intersection(loaded)
    assert [name for name in loaded if not name.startswith(("memdeck.", "__future__"))] == []


@pytest.mark.parametrize(
    "command",
    [
        *("cd ..", "ls -la && pwd", "(cd api; /bin/ls)", "LC_ALL=C sudo ls", "[ -f a ] || echo no"),
        *("git -C api --no-pager log", "git branch -a", "Get-ChildItem", "# look\ncat a 2>&1"),
        *("node --version", "uv pip list | grep yaml", "docker compose logs api"),
    ],
)
def test_a_step_that_changes_nothing_is_no_part_of_a_fix(past, store, command):
    past("s").run("make", MISSING, 1).run(command).run("uv add pyyaml").run("make")
    indexing.refresh()
    assert [fix.ran for fix in fixes.fix(store, MISSING)] == [["uv add pyyaml"]]


@pytest.mark.parametrize(
    "command",
    [
        *("cd api && make clean", "echo A=1 > .env", "export CI=1", "sed --in-place s/a/b/ c"),
        *("git branch -D old", "git remote add origin x", "git stash", "./test", "sort -o a a"),
        *("find . -execdir rm {} +", "echo $(make)", "docker compose up", "pip install lists"),
    ],
)
def test_a_step_that_may_change_something(command):
    assert commands.may_change(command)


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        (f"I get {MISSING} when testing", True),
        (f'"{MISSING}" - help', True),
        (f"{MISSING}. Any idea? It worked before, I think", True),
        ("I get ModuleNotFoundError: No module named 'yaml.cyaml' when testing", False),
        ("I get ModuleNotFoundError: No module named 'toml' when testing", False),
    ],
)
def test_an_error_is_known_amid_the_users_words(past, store, text, is_found):
    mend(past("s"))
    indexing.refresh()
    assert bool(lookups.for_prompt(store, text, "")) == bool(fixes.fix(store, text)) == is_found
