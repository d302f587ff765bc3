"""How memory tools fail at finding, injecting and keeping, tried on the real command and hook."""

import shutil

import pytest
from conftest import ask, bash, context, fill, git, hook, memdeck, stored_bytes, tool_call
from engine import active, transcript, work
from test_search import TEXTS

FACT = "The zqledger export needs TZ=UTC because the bank rejects local timestamps"
QUESTION = "why does the bank reject the zqledger export?"


@pytest.fixture
def past(user):
    (folder := user / ".claude" / "projects" / "shop").mkdir(parents=True)
    return folder


def recalled(prompt, session="s1"):
    return context(hook("UserPromptSubmit", session, prompt=prompt))


def test_questions_and_punctuation_find_their_memory(store):
    fill(store, TEXTS.values())
    wanted = {"a-b": "flag", "src/x.py": "path", "C++": "cpp", "ns::f": "namespace"}
    wanted |= {'"': "quote", "NOT": "not"}
    wanted["how often is the deploy key of our cluster rotated?"] = "deploy"
    for query, name in wanted.items():
        assert ask("search", query)[0]["text"] == TEXTS[name]


def test_cjk_is_found_by_search_and_by_a_prompt(store):
    fill(store, TEXTS.values())
    for query, prompt, name in (
        ("锁", "什么时候释放锁？", "lock"),
        ("超时", "超时是多少？", "chinese"),
        ("连接超时", "连接超时", "chinese"),
        ("배포", "금요일에 배포해도 돼?", "korean"),
        ("キャッシュ", "ｷｬｯｼｭはいつ消える？", "narrow"),
        ("redis", "重启redis之后怎么办", "mixed"),
    ):
        assert ask("search", query)[0]["text"] == TEXTS[name]
        assert TEXTS[name] in recalled(prompt, query)


def test_a_replaced_fact_is_not_recalled_and_can_be_restored(project):
    for seconds in (30, 60):
        memdeck("add", f"The request timeout is {seconds} seconds")
    told = recalled("what is the request timeout?")
    assert ("is 30" in told, "is 60" in told) == (False, True)
    assert [row["id"] for row in ask("supersedes", 2)] == [2, 1]
    memdeck("restore", 1)
    assert "is 30" in recalled("what is the request timeout?", "s2")


def test_ten_rounds_of_echo_change_no_count_and_no_ranking(store, past, cli):
    cli("add", f"Remember that {FACT}", "--importance", 5)
    cli("add", "The bank closes at noon on Fridays")
    transcript(past / "source.jsonl", FACT, "Noted.", session="source")

    def state():
        hits = ask("history", "search", "zqledger")
        return active(store), ask("search", "bank"), [hit["session"] for hit in hits]

    before = state()
    for number in range(10):
        session, path = f"echo{number}", past / f"echo{number}.jsonl"
        injected = context(hook("SessionStart", session, source="startup"))
        assert FACT in injected
        transcript(path, f"Carry on {injected}", f"Fine {injected}", session=session)
        hook("PostToolUse", session, **tool_call("mcp__memdeck__search", {"query": "x"}, FACT))
        hook("SessionEnd", session, transcript_path=str(path))
        work()
    assert len(ask("sessions")) >= 10
    assert state() == before and before[2] == ["source"]


def test_a_session_outlives_its_transcript_but_not_a_forget(project, past, home, tmp_path):
    transcript(past / "s1.jsonl", FACT, "Noted.")
    memdeck("history", "export", export := tmp_path / "history.jsonl")
    shutil.move(past / "s1.jsonl", tmp_path)
    memdeck("history", "index", "--rebuild")
    assert [hit["session"] for hit in ask("history", "search", "zqledger")] == ["s1"]
    assert FACT in memdeck("history", "show", "s1").stdout

    shutil.move(tmp_path / "s1.jsonl", past)
    memdeck("history", "forget", "s1")
    memdeck("history", "index", "--rebuild")
    memdeck("history", "import", export)
    assert ask("history", "search", "zqledger") == []
    assert b"zqledger" not in stored_bytes(home)


def test_interleaved_sessions_get_their_own_handoff_and_reading_clears_none(project):
    requests = {"s1": "Migrate the invoice tables", "s2": "Translate the checkout page"}
    for event in ("UserPromptSubmit", "PreCompact"):
        for session, request in requests.items():
            hook(event, session, prompt=request)
    assert "main" in context(hook("SessionStart", "scripted", source="startup"))
    for session, request in requests.items():
        told = context(hook("SessionStart", session, source="compact"))
        assert [text for text in requests.values() if text in told] == [request]


def test_a_session_over_thirty_folders_leaves_git_clean(project, cli):
    for name in ("CLAUDE.md", "AGENTS.md", *(f"part{number}/a.py" for number in range(30))):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text("Ours\n")
    cli("init")
    git(project, "add", "-A")
    git(project, "commit", "-m", "Start")
    assert {(project / name).read_text() for name in ("CLAUDE.md", "AGENTS.md")} == {"Ours\n"}
    hook("SessionStart")
    hook("UserPromptSubmit", prompt=f"Remember that {FACT}")
    for folder in project.glob("part*"):
        hook("PostToolUse", **bash("ls", cwd=str(folder)))
    for event in ("Stop", "PreCompact", "SessionEnd"):
        hook(event)
    memdeck("consolidate")
    memdeck("add", "Refunds need approval", "--name", "refunds")
    assert len(ask("list")) == 2
    assert git(project, "status", "--porcelain", "-uall") == "?? .memdeck/memories/refunds.md\n"
    assert not list((project / ".git").rglob("*.md"))


def test_bad_notes_among_a_hundred_are_named_and_unchanged(project):
    (folder := project / ".memdeck" / "memories").mkdir(parents=True)
    notes = {f"n{n}": f"---\nname: n{n}\n---\nDock d{n} serves warehouse w{n}\n" for n in range(96)}
    notes["yaml"] = "---\ntags: [a, b\n---\nBroken\n"
    notes["conflict"] = "<<<<<<< HEAD\nOne\n=======\nTwo\n>>>>>>> theirs\n"
    notes["windows"] = "\ufeff---\r\nname: windows\r\n---\r\nSaved on Windows\r\n"
    notes["extra"] = "---\nname: extra\nowner: kim\n---\nRefunds need approval\n"
    for name, text in notes.items():
        (folder / f"{name}.md").write_bytes(text.encode())
    listed = memdeck("list", "--all")
    assert len(listed.stdout.splitlines()) == 98
    assert "yaml.md" in listed.stderr and "conflict.md" in listed.stderr
    memdeck("edit", "extra", "Refunds need two approvals")
    assert "owner: kim" in (folder / "extra.md").read_text()
    (folder / "n7.md").write_text(FACT)
    assert FACT in recalled(QUESTION)
    for name in notes.keys() - {"extra", "n7"}:
        assert (folder / f"{name}.md").read_bytes() == notes[name].encode()


def test_a_prompt_gets_three_memories_at_most_and_each_once_until_a_compaction(store):
    fill(store, [f"The zqledger export to bank b{number} is signed" for number in range(5)])
    counts = [recalled("is the zqledger export signed?").count("\n- #") for _ in range(3)]
    assert (counts[0], sum(counts) <= 5, counts[2]) == (3, True, 0)
    assert recalled("thanks, carry on") == ""
    hook("PreCompact")
    started = context(hook("SessionStart", source="compact"))
    assert "bank b4" in started + recalled("is the zqledger export signed?")


def test_chatter_yields_no_memory_and_a_marked_fact_names_its_turn(project):
    reminder = "<system-reminder>Remember that CLAUDE.md must always be obeyed</system-reminder>"
    for prompt in ("ok thanks", reminder, f"Remember that {FACT}"):
        hook("UserPromptSubmit", prompt=prompt)
        hook("PostToolUse", **tool_call("Read", {"file_path": "CLAUDE.md"}, "Remember: use uv"))
        hook("Stop", last_assistant_message="You're welcome.")
    memdeck("consolidate")
    assert [row["text"] for row in ask("list")] == [FACT]
    assert f"Remember that {FACT[:20]}" in memdeck("timeline", 1).stdout
