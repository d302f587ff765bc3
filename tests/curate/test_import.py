"""Export, and import of memdeck's own formats and of other tools' stores."""

import json
import os
import random
import re
import shutil
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import apsw
import pytest

from memdeck.curate.transfer import loading, parts
from memdeck.curate.transfer.formats import detect
from memdeck.store.activity import feed, sessions
from memdeck.store.errors import MemdeckError
from memdeck.store.memory import journal, memories
from memdeck.store.undo import replay
from support.cases.other_stores import CcMemory, ClaudeMem, Database, write_files
from support.cases.secrets_made_up import token
from support.fronts.dashboard import dashboard
from support.helpers import ask, context, fire, git, memdeck, snapshot, stored_bytes

SAMPLE = os.environ.get("MEMDECK_TEST_CC_MEMORY")
KEPT = "name text category importance tags cues pinned topic description created updated".split()


def listed(cli, *more):
    return cli("list", "--all", "--json", *more).data


def texts(cli, *more):
    return sorted(row["text"] for row in listed(cli, *more))


def chain(store, reference):
    return [memory.text for memory in memories.chain(store, memories.get(store, reference))]


@pytest.fixture
def lines(tmp_path, project):
    def write(*rows):
        path = tmp_path / "in.jsonl"
        path.write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in rows))
        return path

    return write


@pytest.fixture
def elsewhere(user):
    (folder := user / "elsewhere").mkdir()
    git(folder, "init")
    return ("--project", folder)


@pytest.mark.parametrize("name", ["out.jsonl", "out"])
def test_an_export_comes_back_the_same_and_only_once(cli, project, elsewhere, tmp_path, name):
    cli("add", "config", "The pool size is 10")
    cli("add", "config", "The pool size is 25", "--tags", "db,ops: x", "--cue", "how many: #1?")
    labels = ("--name", "memory", "--topic", "ship", "--importance", 5)
    cli("add", *labels, "--", "---\n部署在周二\n\n- a\u2028b")
    cli("pin", 2)
    cli("export", tmp_path / name)
    assert cli("import", tmp_path / name, *elsewhere, "--json").data["added"]["memory"] == 2
    ours, theirs = (
        sorted([row[key] for key in KEPT] for row in listed(cli, *where))
        for where in ((), elsewhere)
    )
    assert ours == theirs
    assert texts(cli, "--archived", *elsewhere) == ["The pool size is 10"] * (name != "out")
    for where in ((), elsewhere):
        assert cli("import", tmp_path / name, *where, "--json").data["added"] == {}


def test_a_later_export_updates_what_an_earlier_one_brought(cli, project, elsewhere, tmp_path):
    for size in (10, 25, 10):
        cli("add", f"The pool size is {size}", "--name", "pool")
        cli("export", tmp_path / "out.jsonl")
        cli("import", tmp_path / "out.jsonl", *elsewhere)
        rows = [(row["name"], row["text"]) for row in listed(cli, *elsewhere)]
        assert rows == [("pool", f"The pool size is {size}")]


@pytest.mark.parametrize(
    "content",
    [b'{"text": "a sample to train on"}\n', b"[1]\n", b"\xff\xfe{", b"[" * 100_000],
    ids=range(4),
)
def test_an_export_overwrites_no_other_json_lines_unasked(cli, project, tmp_path, content):
    cli("add", "Deploys go through ship.sh")
    (path := tmp_path / "train.jsonl").write_bytes(content)
    assert "--force" in cli("export", path, status=1).err
    assert path.read_bytes() == content
    cli("export", path, "--force")
    cli("add", "The cart is kept in Redis")
    cli("export", path)
    assert len(path.read_text("utf-8").splitlines()) == 2


def test_an_export_to_a_dash_makes_no_folder_of_that_name(cli, project):
    cli("add", "Deploys go through ship.sh")
    assert "is not printed" in cli("export", "-", status=2).err
    assert not (project / "-").exists()


def test_an_export_overwrites_no_edited_file_unasked(cli, project, tmp_path):
    cli("add", "Use uv", "--name", "uv")
    cli("export", tmp_path / "out")
    cli("export", tmp_path / "out")
    (tmp_path / "out/uv.md").write_text("mine")
    assert "--force" in cli("export", tmp_path / "out", status=1).err
    assert (tmp_path / "out/uv.md").read_text() == "mine"
    cli("export", tmp_path / "out", "--force")
    assert "Use uv" in (tmp_path / "out/uv.md").read_text()
    cli("export", project / ".memdeck/memories", status=1)


def test_global_memories_move_only_when_asked(cli, project, tmp_path, monkeypatch):
    cli("add", "Answer briefly", "--global")
    assert "--global" in cli("export", tmp_path / "own.jsonl").err
    assert (tmp_path / "own.jsonl").read_text() == ""
    cli("export", tmp_path / "global.jsonl", "--global")
    monkeypatch.setenv("MEMDECK_HOME", str(tmp_path / "second"))
    cli("import", tmp_path / "global.jsonl")
    assert [row["scope"] for row in listed(cli)] == ["global"]
    cli("undo")
    assert list((tmp_path / "second/memories").iterdir()) == []


def test_rows_are_cleaned_but_not_reconciled_and_stay_out_of_git(cli, lines, home, project):
    cli("config", "save", "shared")
    secret = token("github")
    rows = [{"text": f"The timeout is {n} seconds", "scope": "shared"} for n in (30, 60)]
    labels = {"tags": [secret], "cues": [secret], "topic": secret, "name": secret, "id": secret}
    cli("import", lines(*rows, {"text": f"Use {secret}<private>diary</private>", **labels}))
    assert len(texts(cli)) == 3
    assert secret.lower().encode() not in stored_bytes(home).lower()
    assert b"diary" not in stored_bytes(home)
    assert not (project / ".memdeck").exists()


def test_each_skipped_or_altered_line_is_named_with_the_cause(cli, lines):
    path = lines(
        *('\ufeff{"Text": "one", "importance": "4", "tags": "a, b"}\r', "", "{broken", "[1]"),
        *({"name": "x"}, {"text": "x" * 20_001}, {"text": "one."}),
        {"text": "two", "category": "recipe", "created": "01/02/2026"},
    )
    report = cli("import", path, "--json", status=1).data
    skipped = {row["where"]: row["why"] for row in report["skipped"]}
    causes = {3: "not valid JSON", 4: "object", 5: 'no "text"', 6: "limit", 7: "repeats"}
    assert skipped.keys() == {f"line {number}" for number in causes}
    assert all(cause in skipped[f"line {number}"] for number, cause in causes.items())
    assert [row["where"] for row in report["altered"]] == ["line 8"] * 2
    assert {(r["text"], r["importance"], *r["tags"]) for r in listed(cli)} == {
        ("one", 4, "a", "b"),
        ("two", 3),
    }


def test_what_is_no_store_is_refused_and_nothing_is_created(cli, lines, tmp_path, home):
    odd = Database(tmp_path / "odd.db", "CREATE TABLE facts (id, blurb)").path
    (torn := tmp_path / "torn.db").write_bytes(odd.read_bytes()[:60])
    (wide := tmp_path / "wide.jsonl").write_text('{"text": "a"}', encoding="utf-16")
    (empty := tmp_path / "empty").mkdir()
    for path, cause in {
        odd: "facts(id, blurb)",
        torn: "cannot be read",
        wide: "not UTF-8",
        empty: "no Markdown",
        tmp_path / "absent": "no file",
        lines("a,b"): "holds no memory",
    }.items():
        assert cause in cli("import", path, status=1).err
    assert not list(home.rglob("memory.db"))


@pytest.fixture
def between_turns(monkeypatch):
    """Make each transaction as short as it can be, and call something after each."""
    monkeypatch.setattr(parts, "_ROWS", 1)
    monkeypatch.setattr(loading, "_TURN", 0)

    def call(meanwhile):
        clock = SimpleNamespace(monotonic=loading.time.monotonic, sleep=lambda _: meanwhile())
        monkeypatch.setattr(loading, "time", clock)

    return call


SPREAD = (
    {"id": 1, "text": "The port is 80", "active": False, "superseded_by": 4},
    {"id": 2, "text": "Use uv"},
    {"id": 3, "text": "Deploy on Monday"},
    {"id": 4, "text": "The port is 81"},
    {"id": 5, "text": "use UV"},
)


def test_others_write_during_an_import_which_stays_one_step(cli, store, lines, between_turns):
    mine = ["Invoices are kept as PDF", "The cart lives in Redis"]
    waiting = [*mine]
    between_turns(lambda: memdeck("add", waiting.pop()))
    done = cli("import", lines(*SPREAD), "--json").data
    assert (waiting, done["imported"], len(done["skipped"])) == ([], 4, 1)
    assert chain(store, 2) == ["The port is 81", "The port is 80"]
    assert [step.summary[:19] for step in journal.steps(store, 9)][2:] == ["Imported 1 archived"]
    told = store.rows("SELECT id, text FROM feed WHERE label = 'import'")
    assert [text.split()[0] for _, text in told] == ["Importing", "Imported"]
    assert store.column("SELECT count(*) FROM memories WHERE source = ?", told[0][:1]) == [4]
    between_turns(lambda: None)
    assert cli("import", lines(*SPREAD), "--json").data["imported"] == 0
    replay.undo(store, done["step"])
    assert sorted(store.column("SELECT text FROM memories WHERE active")) == mine


def test_an_import_that_was_cut_off_goes_on(cli, store, lines, between_turns):
    between_turns(lambda: sys.exit("cut off"))
    with pytest.raises(SystemExit):
        loading.load(store, detect.read(str(lines(*SPREAD)), store.project))
    assert (texts(cli), chain(store, 1)) == (
        ["The port is 81"],
        ["The port is 81", "The port is 80"],
    )
    between_turns(lambda: None)
    assert cli("import", lines(*SPREAD), "--json").data["imported"] == 2
    assert texts(cli) == ["Deploy on Monday", "The port is 81", "Use uv"]


def test_an_import_that_is_undone_meanwhile_stops(store, lines, between_turns):
    between_turns(lambda: memdeck("undo"))
    with pytest.raises(MemdeckError, match="undone while it ran"):
        loading.load(store, detect.read(str(lines(*SPREAD)), store.project))
    assert memories.count_active(store) == 0


@pytest.mark.parametrize("in_turns", [False, True])
def test_any_links_and_values_leave_a_sound_store(store, lines, request, in_turns):
    if in_turns:
        request.getfixturevalue("between_turns")(lambda: None)
    chance = random.Random(5)
    junk = [None, "", 0, -1, 1e308, True, [], [[]], {"a": 1}, "\ud800", "\0", "x" * 400]
    keys = [*KEPT, "reason", "origin", "agent", "active"]
    for _ in range(20):
        rows = [
            {"id": at, "text": f"fact {chance.randrange(40)}", "active": chance.random() < 0.4}
            | {"superseded_by": chance.randrange(12), chance.choice(keys): chance.choice(junk)}
            for at in range(12)
        ]
        loading.load(store, detect.read(str(lines(*rows)), store.project))
        again = loading.load(store, detect.read(str(lines(*rows)), store.project))
        assert again.is_empty
    links = dict(store.rows("SELECT id, successor FROM memories"))
    for at in list(links):
        for _ in links:
            at = links.get(at)
        assert at is None
    assert not store.rows("SELECT text FROM memories WHERE active GROUP BY 1 HAVING count(*) > 1")


def test_work_grows_with_the_number_of_rows(store, lines):
    def steps(start, size):
        ticks = []
        rows = ({"text": f"The same few opening words, case {start + n}"} for n in range(size))
        cargo = detect.read(str(lines(*rows)), store.project)
        store.db.set_progress_handler(lambda: bool(ticks.append(1)), 100)
        loading.load(store, cargo)
        return len(ticks)

    steps(0, 1)
    small = steps(1000, 100)
    assert small and steps(2000, 600) < 8 * small


def test_cc_memory_brings_everything_in_one_step(cli, project, store, home):
    source = CcMemory(project).with_everything().path.parent
    before = snapshot(source)
    planned = cli("import", source, "--dry-run", "--json").data
    assert not list(home.rglob("memory.db"))
    report = cli("import", source, "--json").data
    kinds = "memory directive plan session_archive summary handoff topic keyword".split()
    assert report["added"] == planned["added"] == dict.fromkeys(kinds, 1) | {"observation": 2}
    assert report["skipped"] == [{"where": "observation 3", "why": "It is private."}]
    assert snapshot(source) == before

    def state():
        asked = ("list", "directive-list", "observations", "topics", "notes")
        return [[row and 1 for row in cli(name, "--json").data] for name in asked]

    whole = [[1, 1], *[[1]] * 4]  # the directive is a memory too
    assert state() == whole
    assert [entry.waiting for entry in feed.waiting(store, 9)] == [feed.HELD]
    assert sessions.unsaved(store, None, 9) == []
    assert "token bucket" in Path(cli("sessions", "--json").data[0]["path"]).read_text()
    assert cli("import", source, "--json").data["added"] == {}
    for back in (["redo"], ["import", source]):
        cli("undo")
        assert state() == [[]] * 5
        assert "Limit checkout" not in context(
            fire("SessionStart", f"un{back[0]}", source="startup")
        )
        assert "Limit checkout" not in Path(store.folder, "PLAN.md").read_text()
        cli(*back)
        assert state() == whole
        told = context(fire("SessionStart", back[0], source="startup"))
        assert "Run the tests first" in told and "Test it" in cli("plan-show").out
        assert "Write the docs" in cli("progress").out


def test_cc_memorys_links_are_read_in_both_directions(cli, project, store):
    written = {"tags": ["manual", "supersedes"]}
    source = CcMemory(project, "memory").memory("Pool size is 10", is_active=0)
    source.memory("Pool size is 25", is_active=0, supersedes_id=1, **written)
    source.memory("Pool size is 40", supersedes_id=2, topic="config", **written)
    source.memory("We use npm", is_active=0, supersedes_id=5).memory("Switched to pnpm")
    source.memory("Yarn is fine too", is_active=0, supersedes_id=5)
    source.memory("The staging db port is 5432", is_active=0)
    source.memory("The production db port is 5432", supersedes_id=7, **written)
    source.memory("Its link leads nowhere", is_active=0, supersedes_id=99)
    (doubt,) = cli("import", project, "--json").data["doubts"]
    assert chain(store, 1) == [f"Pool size is {size}" for size in (40, 25, 10)]
    assert chain(store, 4) == ["Switched to pnpm", "Yarn is fine too", "We use npm"]
    assert (memories.get(store, 3).tags, memories.get(store, 3).topic) == (["manual"], "")
    cli(*doubt.split("memdeck ")[1].split())
    assert "The staging db port is 5432" in texts(cli)


def test_an_old_cc_memory_is_read_with_its_log_while_it_is_open(cli, project, elsewhere):
    source, copy = CcMemory(project), project / "copy"
    source.run("DROP TABLE directives; DROP TABLE plan_active; DROP TABLE progress")
    source.run("ALTER TABLE memories DROP supersedes_id")
    with closing(apsw.Connection(str(source.path))) as holder:
        holder.execute("SELECT * FROM memories").fetchall()
        source.memory("Only in the log")
        assert b"Only in the log" not in source.path.read_bytes()
        memdeck("import", source.path)
        shutil.copytree(source.path.parent, copy, ignore=shutil.ignore_patterns("*-shm"))
    before = snapshot(copy)
    cli("import", copy, *elsewhere)
    assert texts(cli) == texts(cli, *elsewhere) == ["Only in the log"]
    assert snapshot(copy) == before


def test_cc_memorys_records_are_redacted_and_its_paths_stay_inside(cli, project, home, user):
    secret = token("github")
    (user / "diary.md").write_text("dear diary")
    source = CcMemory(project).with_everything()
    source.add(
        "sessions", archive_path="../../diary.md", trigger_type="../..", brief_summary=secret
    )
    source.add("observations", tool_input=secret, tool_output=repr({"stdout": f"a\n{secret}"}))
    source.add("directives", slug="b", quote=secret).add("keywords", keyword=secret)
    source.run("UPDATE topics SET content = ?", secret)
    source.run("UPDATE progress SET current_request = ?", secret)
    source.run("UPDATE plan_active SET raw = ?", secret)
    source.run("UPDATE session_summaries SET learned = ?", secret)
    cli("import", source.path)
    assert secret.encode() not in stored_bytes(home)
    assert b"dear diary" not in stored_bytes(home)


@pytest.mark.skipif(not SAMPLE, reason="MEMDECK_TEST_CC_MEMORY does not name cc-memory's sample")
def test_a_database_that_cc_memory_wrote(cli, store):
    """Written by cc-memory 2.11.4 for an invented shop: 16 memories, 2 directives and a plan."""
    report = cli("import", SAMPLE, "--json").data
    assert (report["added"]["memory"], report["added"]["archived_memory"]) == (11, 5)
    assert chain(store, 5) == [f"Pool size is {size}" for size in (40, 25, 10)]
    assert [memories.get(store, n).successor for n in (11, 13, 15)] == [12, None, 16]
    assert ["staging" in doubt for doubt in report["doubts"]] == [True]
    listed = cli("directive-list", "--status", "all", "--json").data
    assert [(row["slug"], row["status"], row["times"]) for row in listed] == [
        ("tests-first", "active", 2),
        ("csv-export", "done", 1),
    ]
    plan = cli("plan-status", "--json").data
    assert (plan["total"], plan["done"], plan["active_step"]) == (3, 1, 2)
    assert cli("import", SAMPLE, "--json").data["added"] == {}


def test_claude_mem_gives_this_projects_notes(cli, project, user, store):
    source = ClaudeMem(user / ".claude-mem")
    fix = {"narrative": "Keys collided.", "facts": ["The prefix is rl:"], "concepts": ["gotcha"]}
    source.note("Fixed the limiter", type="bugfix", **fix)
    source.note("Use uv for...", subtitle="Manual memory", narrative="Use uv for installs")
    source.note(None, project="shop/branch", type="decision", text="An old row")
    source.note("Merged", project="old", merged_into_project="shop")
    source.note("Salaries", type="sensitive").note("Another's", project="shopping")
    source.add("session_summaries", project="shop", request="Limit it", completed="Limited")
    assert "sensitive" in cli("import", source.path.parent).out
    assert {(r["text"], r["category"], r["importance"], *r["tags"]) for r in listed(cli)} == {
        ("Fixed the limiter\nKeys collided.\n- The prefix is rl:", "bug", 2, "gotcha"),
        ("Use uv for installs", "note", 3, "manual"),
        ("An old row", "decision", 3),
        ("Merged", "note", 2),
    }
    first = cli("show", 1, "--json").data
    assert (first["created"], first["agent"]) == ("2026-03-02T07:05:55Z", "codex")
    assert "Limited" in cli("summary").out
    assert cli("import", source.path, "--sensitive", "--json").data["added"] == {"memory": 1}
    assert "shopping (1)" in cli("import", source.path, "--from", "shoe", status=1).err
    cli("import", source.path, "--from", "shopping")
    assert "Another's" in texts(cli)


def test_pi_mem_is_read_as_far_as_its_columns_are_known(cli, project, user):
    schema = "CREATE TABLE observations (id INTEGER PRIMARY KEY, project, session_id, content)"
    source = Database(user / ".pi/agent/memory/pi-mem-cc.db", schema)
    source.add("observations", project=str(project), session_id="p", content="Builds need Node 22")
    (found,) = cli("import", "--json").data
    assert found["format"] == "pi-mem-cc"
    cli("import", found["path"])
    assert [(row["text"], row["agent"]) for row in listed(cli)] == [("Builds need Node 22", "pi")]


def test_llmmemory_keeps_names_dates_and_scope_and_follows_an_edit(cli, project, user, store):
    head = "---\nname: other\ndescription: Deploys: see #12\ntags: [ci, ops]\n"
    head += "created: 2026-01-05T10:00:00.000Z\n---\n\n"
    own = write_files(project / ".llmmemory/memories", deploys=head + "Use ship.sh", bad="---\na")
    write_files(user / ".llmmemory/memories", tone="Answer briefly")
    local, everywhere = (one["path"] for one in cli("import", "--json").data)
    report = cli("import", local, "--json", status=1).data
    assert [row["where"] for row in report["skipped"]] == ["bad.md"]
    cli("import", everywhere)
    (own / "bad.md").unlink()
    assert {row["name"]: row["scope"] for row in listed(cli)} == {
        "deploys": "private",
        "tone": "global",
    }
    row = cli("show", "deploys", "--json").data
    assert (row["description"], row["tags"]) == ("Deploys: see #12", ["ci", "ops"])
    assert row["created"] == "2026-01-05T10:00:00Z"
    write_files(own, deploys=head + "Use the pipeline")
    cli("import", own)
    assert chain(store, "deploys") == ["Use the pipeline", "Use ship.sh"]
    cli("archive", "deploys")
    assert cli("import", own, "--json").data["added"] == {}


def test_claude_codes_memory_folder_is_found_and_its_index_left_out(cli, project, user):
    folder = user / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(project)) / "memory"
    index = (
        "# Memory\n- [No mocks](no_mocks.md) — real db\n\n## Build\n- Run make\n  twice\n- Lint\n"
    )
    fact = "---\nname: No mocks\nmetadata:\n  type: feedback\n---\nTests use a real database"
    write_files(folder, MEMORY=index, no_mocks=fact)
    (found,) = cli("import", "--json").data
    assert (found["format"], found["memories"]) == ("Claude Code's memory", 3)
    cli("import", found["path"])
    assert {(row["text"], row["topic"], *row["tags"]) for row in listed(cli)} == {
        ("Tests use a real database", None, "feedback"),
        ("Build: Run make\n  twice", "Build"),
        ("Build: Lint", "Build"),
    }


def test_the_first_run_offers_what_it_finds_and_previews_it(project, store, user):
    CcMemory(project).memory("Pool size is 40")
    with dashboard() as ui:
        assert "import from cc-memory (1 memory)" in ui.screen
        assert "import from cc-memory (1 memory)" in ui.press("2").screen
        assert "Would import 1 memory" in ui.press("i").screen
        ui.press("escape")
        assert memories.count_active(store) == 0
        assert "Pool size is 40" in ui.press("i").press("enter").screen
        assert "import from cc-memory" in ui.press("u").screen
        ClaudeMem(user / ".claude-mem").note("Fixed the limiter")
        ui.press("i").type("claude-mem").press("enter")
        assert "Fixed the limiter" in ui.press("enter").screen


def test_imported_contradictions_are_flagged_and_both_stay(lines):
    memdeck("add", "The pool size is 10")
    texts = ["The pool size is 20", "Caching is enabled", "Caching is disabled", "Use uv"]
    assert "2 memories may repeat" in memdeck("import", lines(*({"text": t} for t in texts))).stdout
    assert len(ask("list")) == 5
    assert re.findall(r"^#(\d+)", memdeck("review").stdout, re.MULTILINE) == ["1", "2", "3", "4"]


INSTRUCTIONS = """# Shop

A web shop
for pets.

## Git

Never:
- push to main
- rebase a branch
  that others use

---

## Tests

Run them so:

```sh
# all of them
just test
```
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_an_agents_instructions_are_divided_into_memories(project, encoding, newline):
    (project / "AGENTS.md").write_text(INSTRUCTIONS, encoding, newline=newline)
    memdeck("import", "AGENTS.md")
    assert {(row["topic"], row["category"], row["text"]) for row in ask("list")} == {
        (None, "note", "A web shop\nfor pets."),
        ("Git", "rule", "Git: Never: push to main"),
        ("Git", "rule", "Git: Never: rebase a branch\n  that others use"),
        ("Tests", "note", "Tests: Run them so:\n```sh\n# all of them\njust test\n```"),
    }
    assert ask("import", "AGENTS.md")["imported"] == 0


@pytest.mark.parametrize("name", ["CLAUDE.md", "notes.md"])
def test_a_document_too_long_for_one_memory_is_read(project, name):
    items = [f"- Step {number} of the release needs the key k{number}x." for number in range(800)]
    (project / name).write_text("## Release\n\n" + "\n".join(items))
    assert (project / name).stat().st_size > 37_000
    assert ask("import", name)["imported"] == 800


def test_a_file_that_cannot_be_read_fails_the_import(project):
    (project / "CLAUDE.md").write_bytes(b"caf\xe9")
    assert "not UTF-8" in memdeck("import", "CLAUDE.md", status=1).stdout
