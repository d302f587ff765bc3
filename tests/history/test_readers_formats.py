"""Each agent's store is found where it lies, and reads as exactly the events it holds."""

import os
from fnmatch import fnmatchcase

import pytest

from memdeck.history.readers import read_file
from memdeck.history.readers.base.builder import Log
from memdeck.history.readers.base.values import absolute, seconds
from memdeck.history.sources.built_in import BUILT_IN
from memdeck.history.sources.discovery import discover, reader_of
from support.helpers import snapshot
from support.readers.all_cases import CASES, each_case
from support.readers.story import (
    CWD,
    PATCH,
    SECONDS,
    answer,
    brief,
    claude,
    codex_header,
    events,
    lines,
    output,
    rollout,
    said,
    text,
    use,
    write,
)
from support.readers.story import no_relocation as no_relocation


@each_case
def test_a_store_is_found_and_read(user, case):
    def at_home(value):
        return value.replace("~", str(user), 1) if str(value).startswith("~") else value

    path = case.create(user)
    before = snapshot(user)
    sources = list(discover(projects=[str(user / "shop")]))
    assert (case.agent, str(path)) in [(source.agent, source.path) for source in sources]
    batches = [batch for source in sources for batch in read_file(source.agent, source.path)]
    (batch,) = [batch for batch in batches if batch.events]
    expected = [tuple(map(at_home, event)) for event in case.events]
    if case.parent:  # which wrote the subagent's brief
        expected = [("automated", *e[1:]) if e[0] == "user" else e for e in expected]
    assert [brief(event) for event in batch.events] == expected
    assert [event.position for event in batch.events] == list(range(len(case.events)))
    session = batch.session
    assert fnmatchcase(session.id, case.id)
    assert (session.agent, session.cwd) == (case.agent, at_home(case.cwd))
    assert (session.title, session.parent) == (case.title, case.parent)
    assert (batch.replace, batch.unread, batch.problem) == (True, 0, None)
    assert not any(other.unread or other.problem == "broken" for other in batches)
    assert all(event.time for event in batch.events)
    if case.timed:
        assert {session.start, *(event.time for event in batch.events)} == {SECONDS}
    assert list(read_file(case.agent, str(path), batch.cursor)) == []
    assert snapshot(user) == before


def test_every_reader_of_every_agent_has_a_case():
    covered = {(case.agent, reader_of(case.agent, case.path)) for case in CASES}
    assert covered == {
        (name, s.reader) for name, agent in BUILT_IN.items() for s in agent.locations
    }
    assert len(BUILT_IN) >= 50


def slash(name, given):
    tags = {"command-message": name, "command-name": name, "command-args": given}
    return "\n".join(f"<{tag}>{inner}</{tag}>" for tag, inner in tags.items())


@pytest.fixture
def read(tmp_path):
    return lambda *records: events("claude", write(tmp_path / "s1.jsonl", lines(*records)))


@pytest.mark.parametrize(
    ("content", "fields", "kept"),
    [
        ("<command-name>/clear</command-name>", {}, None),
        (slash("/clear", ""), {}, None),
        (slash("/model", "opus"), {}, None),
        (slash("/memdeck", "forget my address"), {}, None),
        (slash("memdeck:memdeck", "add use uv"), {}, None),
        (slash("/audit", "the heron\nmodule"), {}, "/audit the heron\nmodule"),
        (slash("fix-issue", "123"), {}, "/fix-issue 123"),
        (
            "half \ud83d an emoji, \ude00, 😀, \\ud83d",
            {},
            "half \ufffd an emoji, \ufffd, 😀, \\ud83d",
        ),
        ("<task-notification>Done</task-notification>", {}, None),
        ("[Request interrupted by user]", {}, None),
        ("From a skill", {"isMeta": True}, None),
        ("From another agent", {"origin": {"kind": "task-notification"}}, None),
        ("Warmup", {"isSidechain": True}, None),
        ([text("<ide_selection>a</ide_selection>"), text("Why?")], {}, "Why?"),
        ("<system-reminder>a</system-reminder>Why?<memdeck>b</memdeck>", {}, "Why?"),
        ([{"type": "image", "source": {"data": "AAAA"}}, text("Why?")], {}, "Why?"),
        ("What does <memdeck> mean?", {}, "What does <memdeck> mean?"),
        ("<memdeck><private></memdeck>hidden", {}, "<memdeck><private></memdeck>hidden"),
    ],
)
def test_only_what_a_person_typed_is_the_user(read, content, fields, kept):
    assert [event.text for event in read(claude("user", content, **fields))] == [kept] * bool(kept)


def test_a_byte_order_mark_costs_no_line(tmp_path):
    content = b"\xef\xbb\xbf" + lines(claude("user", "One"), claude("user", "Two"))
    found = events("claude", write(tmp_path / "s1.jsonl", content.replace(b"\n", b"\r\n")))
    assert [event.text for event in found] == ["One", "Two"]


@pytest.mark.parametrize(("status", "failed"), [("error", True), ("cancelled", False)])
def test_a_status_tells_a_stopped_command_from_a_failed_one(status, failed):
    log = Log("gemini", "s1")
    log.did("shell", {"command": "make"}, "no", status)
    log.did("edit", {"path": "a.py", "new_text": "b"}, "no", status)
    assert [event.call.failed for event in log.events] == [failed, True]


@pytest.mark.parametrize(
    ("status", "failed"),
    [("error", True), ("cancelled", False), ("rejected-by-user", False), ("in-progress", False)],
)
def test_a_command_that_amp_did_not_finish_has_not_failed(tmp_path, status, failed):
    calls = [use("c1", "Bash", {"cmd": "make"}), use("c2", "create_file", {"path": "a.py"})]
    results = [
        {"type": "tool_result", "toolUseID": call["id"], "run": {"status": status}}
        for call in calls
    ]
    messages = [{"role": "assistant", "content": calls}, {"role": "user", "content": results}]
    command, written = events("amp", write(tmp_path / "T-1.json", {"messages": messages}))
    assert brief(command) == ("command", "make", "", None, failed)
    assert written.call.failed


def test_a_prompt_typed_mid_turn_is_the_user_and_leaves_the_call_open(read):
    def queued(mode):
        prompt = {"type": "queued_command", "commandMode": mode, "prompt": f"A {mode}"}
        return {"type": "attachment", "attachment": prompt}

    call = claude("assistant", [use("c1", "Bash", {"command": "make"})])
    found = read(call, queued("prompt"), queued("task"), claude("user", [answer("c1", "ok")]))
    assert list(map(brief, found)) == [("user", "A prompt"), ("command", "make", "ok", 0, False)]


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("mcp__memdeck__search", {"query": "cart"}),
        ("mcp__plugin_memdeck_memdeck__get", {}),
        ("mcp_memdeck_get", {}),
        ("memdeck_remember", {"text": "Prices are cents"}),
        ("use_mcp_tool", {"server_name": "memdeck"}),
    ],
)
def test_memdecks_own_tools_are_left_out(read, name, given):
    call = claude("assistant", [use("c1", name, given)])
    assert read(call, claude("user", [answer("c1", "Prices are cents")])) == []


@pytest.mark.parametrize(
    ("result", "failed", "expected"),
    [
        ("ok<memdeck>A fix</memdeck>", False, ("ok", 0, False)),
        ("Exit code 3\nin a log", False, ("Exit code 3\nin a log", 0, False)),
        ("Exit code 127\nnot found", True, ("not found", 127, True)),
        ("Permission denied", True, ("Permission denied", None, True)),
        ("Command running in background with ID: 1", False, (..., None, False)),
    ],
)
def test_an_unknown_exit_code_is_not_zero(read, result, failed, expected):
    call = claude("assistant", [use("c1", "Bash", {"command": "make"})])
    (event,) = read(call, claude("user", [answer("c1", result, is_error=failed)]))
    assert brief(event)[2:] == tuple(result if part is ... else part for part in expected)


def test_a_command_that_the_user_ran_has_no_exit_code(read):
    streams = "<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>"
    (event,) = read(claude("user", "<bash-input>ls</bash-input>"), claude("user", streams))
    assert (brief(event), event.call.answered) == (("command", "ls", "a\nb", None, False), True)


@pytest.mark.parametrize(
    "name", ["s1.jsonl", "s1/subagents/agent-a.jsonl", "s1/subagents/workflows/w/agent-a.jsonl"]
)
def test_a_long_output_is_read_from_the_folder_of_the_session(tmp_path, name):
    saved = write(tmp_path / "s1" / "tool-results" / "c1.txt", b"start\nend")
    preview = f"<persisted-output>\nFull output saved to: {saved}\n\nstart\n</persisted-output>"
    call = claude("assistant", [use("c1", "Bash", {"command": "make"})])
    path = write(tmp_path / name, lines(call, claude("user", [answer("c1", preview)])))
    assert [event.call.output for event in events("claude", path)] == ["start\nend"]


def test_a_call_without_a_result_ends_with_its_turn(read):
    call = claude("assistant", [use("c1", "Write", {"file_path": "a", "content": "b"})])
    assert read(call) == []
    written, _ = read(call, claude("user", "Stop"))
    assert (brief(written), written.call.answered) == (("write", f"{CWD}/a", "b", False), False)


DIFF = "--- a/a.py\n+++ b/a.py\n@@\n-x\n+y\n--- a/b.py\n+++ /dev/null\n@@\n-z"
SEARCH = "<<<<<<< SEARCH\n:start_line:1\n-------\nx\n=======\ny\n>>>>>>> REPLACE"


@pytest.mark.parametrize(
    ("name", "given", "kind", "paths", "new_text"),
    [
        (
            "MultiEdit",
            {"file_path": "a.py", "edits": [{"new_string": "y"}] * 2},
            "edit",
            "a.py",
            "y\ny",
        ),
        ("Edit", {"file_path": "a.py", "old_string": "x", "new_string": ""}, "edit", "a.py", ""),
        ("NotebookEdit", {"notebook_path": "a.py", "new_source": "y"}, "edit", "a.py", "y"),
        ("apply_patch", PATCH, "patch", "cart.py", "cents"),
        ("Bash", {"command": f"apply_patch <<'E'\n{PATCH}\nE"}, "patch", "cart.py", "cents"),
        ("apply_patch", {"patch": DIFF}, "patch", "a.py b.py", "y"),
        ("apply_diff", {"path": "a.py", "diff": SEARCH}, "patch", "a.py", "y"),
        ("file_editor", {"command": "view", "path": "a.py"}, "read", "a.py", ""),
        ("fs_write", {"command": "create", "path": "a.py", "file_text": "y"}, "write", "a.py", "y"),
        ("read_files", {"files": [{"path": "a.py"}, "b.py"]}, "read", "a.py b.py", ""),
        ("Grep", {"pattern": "x", "path": "a.py"}, "other", "", ""),
        ("Read", "not an object", "other", "", ""),
    ],
)
def test_what_a_call_does(read, name, given, kind, paths, new_text):
    (event,) = read(claude("assistant", [use("c", name, given)]), claude("user", [answer("c", "")]))
    assert (event.call.kind, event.call.new_text) == (kind, new_text)
    assert event.call.paths == tuple(f"{CWD}/{path}" for path in paths.split())


def test_lines_added_inside_a_private_span_stay_inside_it(read):
    patch = PATCH.replace("-float\n+cents", " <private>\n old\n+hidden\n </private>\n+shown")
    call = claude("assistant", [use("c", "apply_patch", patch)])
    (event,) = read(call, claude("user", [answer("c", "")]))
    assert event.call.new_text == "<private>\nhidden\n</private>\nshown"


def test_codex_reads_a_command_that_the_user_ran(tmp_path):
    ran = (
        "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 2\nDuration: 1\n"
        "Output:\nno\n</result>\n</user_shell_command>"
    )
    records = [codex_header(), rollout(said("user", ran)), rollout(output("unknown", "dropped"))]
    found = events("codex", write(tmp_path / "rollout-1.jsonl", lines(*records)))
    assert list(map(brief, found)) == [("command", "ls", "no", 2, True)]


def test_cursor_takes_its_time_from_the_prompt(user):
    case = next(case for case in CASES if case.agent == "cursor")
    assert {event.time for event in events("cursor", case.create(user))} == {SECONDS - 7}


def test_a_session_without_times_has_that_of_its_file(user):
    path = next(case for case in CASES if case.agent == "windsurf").create(user)
    os.utime(path, (SECONDS, SECONDS))
    assert {event.time for event in events("windsurf", path)} == {SECONDS}


@pytest.mark.parametrize(
    "moment",
    [
        "2026-03-04T05:06:07Z",
        "2026-03-04T08:06:07.000000000+03:00",
        str(SECONDS * 1000),
        *(SECONDS * 1000**power for power in range(4)),
    ],
)
def test_times_in_any_unit(moment):
    assert seconds(moment) == SECONDS


@pytest.mark.parametrize(
    ("path", "cwd", "expected"),
    [
        ("src/../a.py", "/home/dev", "/home/dev/a.py"),
        ("src/a.py", "C:\\shop", "C:\\shop\\src\\a.py"),
        ("D:\\a.py", "C:\\shop", "D:\\a.py"),
        ("file:///c%3A/my%20shop/a.py", "", "c:/my shop/a.py"),
        ("a.py", "", "a.py"),
    ],
)
def test_paths_follow_the_system_that_wrote_them(path, cwd, expected):
    assert absolute(path, cwd) == expected
