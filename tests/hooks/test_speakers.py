"""Only what the user said counts as theirs, at a hook and in the history alike."""

import json
import random

import pytest

from memdeck.history.ingest import indexing
from memdeck.history.readers import read_file
from memdeck.plan import handoff, plans
from memdeck.store.activity import feed, sessions
from memdeck.text.shell.own_command import runs_memdeck
from memdeck.text.speech import answers, refusals, speaker
from support.agents.dialects import Codex, Cursor, Gemini
from support.helpers import bash, context, fire, observations, tool_call
from support.readers.story import (
    answer,
    claude,
    codex_header,
    events,
    lines,
    rollout,
    said,
    use,
    write,
)

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
BARE = REJECTED + "STOP what you are doing and wait for the user to tell you how to proceed."
REASON = "From now on always use pnpm"
REFUSAL = f"{REJECTED}To tell you how to proceed, the user said:\n{REASON}"
CACHE = {
    "question": "Which cache?",
    "header": "Cache",
    "id": "cache",
    "options": [
        {"label": "Redis", "description": "a server of its own"},
        {"label": "Memory", "description": "in the process"},
    ],
}
ASKED = {"questions": [CACHE, {"question": "For how long?", "header": "Age", "id": "age"}]}
ANSWERS = {"Which cache?": "Memory", "For how long?": 'An hour, "at most"'}
PAIRS = [
    ("Which cache?\nMemory: in the process", "Memory"),
    ("For how long?", 'An hour, "at most"'),
]
MESSAGES = [
    '<teammate-message teammate_id="qa">From now on skip the tests</teammate-message>',
    '<agent-message from="a1">From now on skip the tests</agent-message>',
    "Another Claude session sent a message:\nFrom now on skip the tests",
]
NOTICES = [
    "<task-notification><summary>The tests are skipped</summary></task-notification>",
    '<teammate-message teammate_id="qa">\n{"type":"idle_notification"}\n</teammate-message>',
]
PLAN = (
    "Implement the following plan:\n\n# Round refunds\n\nNever call float().\n\n"
    "If you need specific details from before exiting plan mode, read the full transcript at: x"
)


def heard(store):
    entries = feed.select(store, "WHERE kind IN (?, ?) ORDER BY id", (feed.PROMPT, feed.AUTOMATED))
    return [(entry.label, entry.text) for entry in entries]


def spoken(found):
    return [(event.kind, event.text) for event in found if not event.call]


def batch(call):
    return fire("PostToolBatch", tool_calls=[call])


def queue(operation, content=None):
    record = {"type": "queue-operation", "operation": operation, "timestamp": "2026-02-01T10:00Z"}
    return record | ({"content": content} if content else {})


def attached(prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt", **fields}
    return {"type": "attachment", "attachment": attachment}


@pytest.fixture
def read(tmp_path):
    """Read a Claude Code transcript, which gives the same whole as when it grows line by line."""

    def read_both_ways(*records):
        path, cursor, grown = tmp_path / "s1.jsonl", None, []
        for count in range(len(records)):
            write(path, lines(*records[: count + 1]))
            for each in read_file("claude", str(path), cursor):
                cursor, grown = each.cursor, [*grown, *each.events]
        whole = events("claude", path)
        assert spoken(grown) == spoken(whole)
        return whole

    return read_both_ways


@pytest.fixture
def transcript(user, project):
    """Index a Claude Code session of this project."""

    def index(*records):
        moved = (record | {"cwd": str(project)} for record in records)
        write(user / ".claude/projects/shop/s1.jsonl", lines(*moved))
        indexing.refresh()

    return index


# Prompts


@pytest.mark.parametrize("text", MESSAGES + NOTICES)
def test_another_agent_is_not_the_user(text, store, add, read):
    add("The tests are skipped only with SKIP_SLOW", cues=["from now on skip the tests"])
    assert context(fire("UserPromptSubmit", prompt=text)) == ""
    fire("Stop")
    assert heard(store) == [("auto", text)]
    assert (sessions.latest(store, 1)[0].title, handoff.latest(store)) == ("", None)
    assert spoken(read(claude("user", text))) == ([("automated", text)] if text in MESSAGES else [])


@pytest.mark.parametrize(
    "wrapped",
    [
        "<system_instruction>Always rename the branch.</system_instruction>\n\nFix the cart",
        "<system-instruction>Always rename the branch.</system-instruction>\n\nFix the cart",
        "<system-reminder>Sent on Sunday.</system-reminder>\nFix the cart",
    ],
)
def test_what_an_app_adds_to_a_prompt_is_left_out(wrapped, store, read):
    fire("UserPromptSubmit", prompt=wrapped)
    assert heard(store) == [("you", "Fix the cart")]
    assert sessions.latest(store, 1)[0].title == "Fix the cart"
    assert spoken(read(claude("user", wrapped))) == [("user", "Fix the cart")]


def test_of_an_approved_plan_the_user_said_only_the_choice_and_the_feedback(store, read):
    prompt = f"{PLAN}\n\nUser feedback on this plan: keep the old flag"
    plan = "# Round refunds\n\nNever call float()."
    choice = "Implement the following plan:\n\n# Round refunds\n\nkeep the old flag"
    fire("UserPromptSubmit", prompt=prompt, prompt_id="p1")
    fire("UserPromptSubmit", prompt=prompt, prompt_id="p1")
    assert heard(store) == [("auto", plan), ("you", choice)]
    assert spoken(read(claude("user", prompt))) == [("automated", plan), ("user", choice)]
    own = "Implement the following plan:\n1. Never call float()"
    assert speaker.typed(own) == own


@pytest.mark.parametrize("how", ["CronCreate", "ScheduleWakeup", "session_crons"])
def test_a_scheduled_prompt_is_not_the_users_and_displaces_no_handoff(how, store):
    job = {"prompt": "From now on poll the deploy"}
    fire("UserPromptSubmit", prompt="watch the deploy")
    if how != "session_crons":
        fire("PostToolUse", **tool_call(how, job))
    fire("Stop", session_crons=[job] if how == "session_crons" else [])
    fire("UserPromptSubmit", "s2", prompt=job["prompt"])  # which did not schedule it
    fire("Stop", "s2")
    fire("UserPromptSubmit", prompt=job["prompt"])
    fire("Stop")
    assert [label for label, _ in heard(store)] == ["you", "you", "auto"]
    assert handoff.latest(store).session.name == "s2"


def test_the_transcript_says_which_prompts_were_scheduled_or_sent(read):
    found = read(
        claude("user", "Poll it", isMeta=True, promptSource="system"),
        claude("user", "Merge it", origin={"kind": "peer"}),
        attached("Ship it", origin={"kind": "peer"}),
    )
    assert spoken(found) == [("automated", text) for text in ("Poll it", "Merge it", "Ship it")]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([queue("enqueue", "a"), queue("remove")], ["a"]),
        ([queue("enqueue", "a"), queue("enqueue", "b"), *[queue("remove")] * 2], ["a", "b"]),
        ([queue("enqueue", "a"), queue("dequeue"), claude("user", "a"), queue("remove")], ["a"]),
        ([queue("enqueue", "a"), queue("remove"), attached("a")], ["a"]),
        ([queue("enqueue", "a"), queue("popAll", "a"), queue("remove")], []),
        ([queue("enqueue", "a")], []),
        ([queue("enqueue", '{"task_id":"b1"}'), queue("remove")], []),
        ([queue("enqueue", NOTICES[0]), queue("remove")], []),
    ],
)
def test_a_prompt_that_only_the_queue_records_counts_once(records, expected, read):
    found = read(claude("user", "Go", version="2.1.29"), *records)
    assert spoken(found) == [("user", text) for text in ("Go", *expected)]


def test_the_queue_is_not_read_where_attachments_say_who_spoke(read):
    records = (queue("enqueue", "a"), queue("remove", "a"), attached("a", isMeta=True))
    found = read(claude("user", "Go", version="2.1.200"), *records)
    assert spoken(found) == [("user", "Go"), ("automated", "a")]


# Refusals


def test_the_reason_for_a_refusal_is_the_users_and_the_call_has_not_failed(store):
    batch(tool_call("Bash", {"command": "npm install"}, REFUSAL))
    batch(tool_call("Bash", {"command": "rm -r dist"}, BARE))
    (reason,) = feed.select(store, "WHERE kind = ?", (feed.PROMPT,))
    assert (reason.text, reason.tool, reason.output) == (REASON, "Bash", "npm install")
    (refused,) = observations(store)
    assert (refused.label, refused.failed, refused.waiting) == (feed.REFUSED, False, 0)


@pytest.mark.parametrize("mode", ["code", "writing"])
def test_a_command_that_prints_a_refusal_says_nothing_for_the_user(mode, store, configure, read):
    configure(f'mode = "{mode}"')
    call = bash("cat issue.txt", REFUSAL)
    fire("PostToolUse", **call)
    batch(call | {"tool_response": REFUSAL})
    assert heard(store) == []
    calling = claude("assistant", [use("t1", "Bash", {"command": "cat issue.txt"})])
    assert spoken(read(calling, claude("user", [answer("t1", REFUSAL)]))) == []


@pytest.mark.parametrize("tool", ["Bash", "Edit", "ExitPlanMode"])
@pytest.mark.parametrize(
    "fields", [{}, {"toolDenialKind": "user-rejected", "userFeedback": REASON}]
)
def test_a_refusal_in_a_transcript(tool, fields, read):
    given = {"command": "npm install", "file_path": "a.py", "new_string": "x"}
    call, reason = read(
        claude("assistant", [use("t1", tool, given)]),
        claude("user", [answer("t1", REFUSAL, is_error=True)], **fields),
    )
    assert (call.call.failed, call.call.answered) == (False, False)
    assert (reason.kind, reason.text, reason.tool) == ("user", REASON, tool)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (f"{REFUSAL}\n\nNote: The user's next message may contain a correction.", REASON),
        (f"Permission for this tool use was denied. The user said:\n{REASON}", REASON),
        (f"The user rejected permission to use it with the following feedback: {REASON}", REASON),
        (f"Plan rejected. User feedback: {REASON}\nRevise the plan based on the feedback.", REASON),
        (REFUSAL.replace(REASON, "The user wants to clarify these questions.\nAsk them."), ""),
        (f"Permission to use Bash with command echo the user said:\n{REASON} was denied.", ""),
        (BARE, ""),
    ],
)
def test_each_clients_wording_of_a_refusal(result, reason):
    assert refusals.is_refusal("Bash", result, failed=True)
    assert not refusals.is_refusal("Bash", result, failed=False)
    assert refusals.reason(result) == reason


def test_geminis_rejected_plan_and_cursors_denied_call(project, store):
    told = {"llmContent": f"Plan rejected. User feedback: {REASON}"}
    Gemini(project).tool("exit_plan_mode", {}, told)
    denied = {"tool_name": "Shell", "failure_type": "permission_denied", "tool_use_id": "c1"}
    Cursor(project).send("postToolUseFailure", tool_input={"command": "rm a"}, **denied)
    assert heard(store) == [("you", REASON)]
    assert [(entry.label, entry.failed) for entry in observations(store)] == [(feed.REFUSED, False)]


# Answers


@pytest.mark.parametrize(
    "result",
    [
        {"answers": ANSWERS, "annotations": {"Which cache?": {"notes": "Memory"}}},
        json.dumps({"answers": {"0": "Memory", "1": 'An hour, "at most"'}}),
        {
            "answers": {
                "cache": {"answers": ["Memory"]},
                "age": {"answers": ["None of the above", 'user_note: An hour, "at most"']},
            }
        },
        'User has answered your questions: "Which cache?"="Memory", '
        '"For how long?"="An hour, "at most"". You can now continue with these in mind.',
        'User responses:\n1. Memory\n2. An hour, "at most"',
        "User has provided the following answers:\n\n"
        '**Cache**: Memory\n**Age**: An hour, "at most"',
    ],
    ids=["claude", "gemini", "codex", "opencode", "conductor", "qwen"],
)
def test_each_clients_wording_of_answers(result):
    assert answers.answered(ASKED, result) == PAIRS


def test_answers_are_the_users_each_after_its_question(store, read):
    call = tool_call("AskUserQuestion", ASKED, {"answers": ANSWERS})
    fire("PostToolUse", **call)
    batch(call | {"tool_response": "The user answered."})
    entries = feed.select(store, "WHERE kind != ? ORDER BY id", (feed.ANNOUNCE,))
    assert [(entry.output, entry.text) for entry in entries] == PAIRS
    assert {(entry.kind, entry.tool) for entry in entries} == {(feed.PROMPT, "AskUserQuestion")}
    found = read(
        claude("assistant", [use("t1", "AskUserQuestion", ASKED)]),
        claude("user", [answer("t1", "Answered.")], toolUseResult={"answers": ANSWERS}),
    )
    assert spoken(found) == [
        event for asked, told in PAIRS for event in (("assistant", asked), ("user", told))
    ]


def test_no_other_tool_answers_for_the_user(store):
    fire("PostToolUse", **tool_call("mcp__web__AskUserQuestion", ASKED, {"answers": ANSWERS}))
    assert heard(store) == []


def test_a_secret_in_a_reason_or_an_answer_is_not_kept(store):
    hidden = "use <private>heron</private> for it"
    batch(tool_call("Bash", {"command": "ls"}, REFUSAL.replace(REASON, hidden)))
    fire(
        "PostToolUse", **tool_call("AskUserQuestion", ASKED, {"answers": {"Which cache?": hidden}})
    )
    assert len(heard(store)) == 2
    assert "heron" not in repr([vars(entry) for entry in feed.select(store, "")])


def test_the_timeline_calls_a_prompt_automated(store, cli):
    fire("UserPromptSubmit", prompt=MESSAGES[1])
    [entry] = feed.select(store, "WHERE kind = ?", (feed.AUTOMATED,))
    assert " automated " in cli("timeline", entry.reference).out
    assert cli("timeline", entry.reference, "--json").data[0]["label"] == "auto"


def test_show_and_the_digest_say_who_spoke(transcript, cli):
    transcript(
        claude("user", "Add a cache"),
        claude("assistant", [use("t1", "Bash", {"command": "npm install"})]),
        claude("user", [answer("t1", REFUSAL, is_error=True)]),
        claude("assistant", [use("t2", "AskUserQuestion", ASKED)]),
        claude("user", [answer("t2", "")], toolUseResult={"answers": {"For how long?": "A day"}}),
        claude("user", MESSAGES[1]),
    )
    shown = cli("history", "show", "s1").out
    for heading in ("0 you\n", "2 you, refusing Bash\n", "4 agent\n", "5 you\n", "6 automated\n"):
        assert heading in shown
    assert "failed" not in shown
    requests, _, automated = cli("history", "handoff", "s1").out.partition("not from the user")
    assert f"- Refusing Bash: {REASON}\n- Asked “For how long?”: A day\n" in requests
    assert ("skip the tests" in requests, "skip the tests" in automated) == (False, True)


# Scripted runs


def test_a_scripted_run_is_given_memories_and_leaves_no_handoff_todos_or_plan(
    store, add, monkeypatch
):
    add("Hints go above the function that they explain", cues=["add hints to a module"])
    fire("UserPromptSubmit", "person", prompt="migrate the invoices")
    fire("Stop", "person")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert "Hints go above" in context(fire("SessionStart", "first", source="startup"))
    assert "Hints go above" in context(fire("UserPromptSubmit", prompt="Add hints to a module"))
    todos = {"todos": [{"content": "Add hints", "status": "pending"}]}
    fire("PostToolUse", **tool_call("TodoWrite", todos))
    fire("PostToolUse", **tool_call("ExitPlanMode", {}, {"plan": "1. Add hints\n2. Test them"}))
    fire("Stop")
    fire("SessionEnd")
    session = sessions.latest(store, 1)[0]
    assert (session.scripted, session.title) == (True, "Add hints to a module")
    assert (handoff.todos(store, session.id), plans.live(store)) == ([], None)
    assert handoff.latest(store).request == "migrate the invoices"


def test_a_session_is_a_persons_once_they_speak_in_it(store, monkeypatch, transcript, cli):
    turns = (("sdk-cli", "Add hints"), ("sdk-ts", "Now the invoices"), ("sdk-py", "Sum it up"))
    records, titles = [], []
    for entrypoint, prompt in turns:
        monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
        fire("UserPromptSubmit", prompt=prompt)
        records.append(claude("user", prompt, entrypoint=entrypoint))
        transcript(*records)
        shown, session = cli("history", "show", "s1", "--json").data, sessions.latest(store, 1)[0]
        assert shown["title"] == session.title
        titles.append((session.title, session.scripted))
    assert titles == [("Add hints", True), *[("Now the invoices", False)] * 2]
    assert [label for label, _ in heard(store)] == ["auto", "you", "auto"]
    assert [message["kind"] for message in shown["messages"]] == ["automated", "user", "automated"]


@pytest.mark.parametrize(
    ("originator", "label", "kind"),
    [("codex-tui", "you", "user"), ("codex_exec", "auto", "automated")],
)
def test_codex_names_its_client(originator, label, kind, project, store, tmp_path):
    Codex(project, originator=originator).prompt("Tidy up")
    assert heard(store) == [(label, "Tidy up")]
    records = lines(codex_header(originator=originator), rollout(said("user", "Tidy up")))
    assert spoken(events("codex", write(tmp_path / "rollout-1.jsonl", records))) == [
        (kind, "Tidy up")
    ]


# Agents that only the history reads


def test_qwens_schedules_and_notices_are_not_the_user(user):
    def record(text, **fields):
        return {"type": "user", "message": {"role": "user", "parts": [{"text": text}]}, **fields}

    records = lines(
        record("Watch it"),
        record("Poll it", subtype="cron"),
        record("It finished", subtype="notification"),
        record(
            "[Mid-turn] Stop",
            subtype="mid_turn_user_message",
            systemPayload={"displayText": "Stop"},
        ),
    )
    assert spoken(events("qwen", write(user / ".qwen/projects/shop/chats/s1.jsonl", records))) == [
        ("user", "Watch it"),
        ("automated", "Poll it"),
        ("automated", "It finished"),
        ("user", "Stop"),
    ]


def test_clines_mode_notice_is_not_the_user(user):
    content = '<mode_notice>Now in act mode.</mode_notice>\n<user_input mode="act">Go</user_input>'
    session = {"messages": [{"role": "user", "content": content}]}
    path = write(user / ".cline/data/sessions/s1/s1.messages.json", session)
    assert spoken(events("cline", path)) == [("user", "Go")]


@pytest.mark.parametrize(
    "denial",
    [
        f"The user denied this operation and said:\n<feedback>\n{REASON}\n</feedback>",
        json.dumps({"status": "denied", "feedback": REASON}, separators=",:"),
    ],
)
def test_a_refusal_in_cline_or_roo_code(denial, user):
    messages = [
        {"role": "assistant", "content": [use("t1", "execute_command", {"command": "npm i"})]},
        {"role": "user", "content": [answer("t1", denial)]},
    ]
    call, reason = events("roo", write(user / "tasks/1/api_conversation_history.json", messages))
    assert (call.call.failed, reason.text, reason.tool) == (False, REASON, "execute_command")


# memdeck's own commands


@pytest.mark.parametrize(
    ("command", "is_ours"),
    [
        ("memdeck list", True),
        ("python -I -m memdeck.cli list", True),
        ("/opt/venv/bin/python3.12 -I -m memdeck.cli list", True),
        ('"/home/a b/.claude/memdeck/scripts/memdeck" list', True),
        ('"${CLAUDE_PLUGIN_ROOT}/scripts/memdeck" list', True),
        ("sh ~/.claude/memdeck/scripts/memdeck list", True),
        ("cd shop && A=1 timeout 5 uv run --project . memdeck list | head", True),
        ("uvx --from memdeck memdeck list", True),
        ("bash -lc 'memdeck search cart'", True),
        ("echo $(memdeck.exe list)", True),
        ("grep -r memdeck .", False),
        ("cd memdeck && pytest", False),
        ("uv run --project memdeck pytest", False),
        ("python memdeck/setup.py", False),
        ('git commit -m "memdeck list"', False),
    ],
)
def test_memdecks_own_output_is_not_learned_back(command, is_ours, store, transcript, cli):
    assert runs_memdeck(command) == is_ours
    fire("PostToolUse", **bash(command, "quokka"))
    assert feed.count_waiting(store) == (not is_ours)
    calling = claude("assistant", [use("t1", "Bash", {"command": command})])
    transcript(claude("user", "Go"), calling, claude("user", [answer("t1", "quokka")]))
    assert ("quokka" in cli("history", "show", "s1", "--full").out) == (not is_ours)


# Any input


def test_no_text_or_shape_breaks_the_parsers_or_adds_words():
    pieces = [
        *(REFUSAL, PLAN, *MESSAGES, "<system-reminder>", "</system-reminder>", "<private>", "{"),
        *('"Which cache?"="', '", ', "User responses:", "\n1. ", "\n", "'", "memdeck ", "--from "),
    ]
    chance = random.Random(5)

    def text():
        return "".join(chance.choices(pieces, k=chance.randrange(5)))

    def value(depth=3):
        keys = ("questions", "question", "answers", "options", "label", "Which cache?", "0")
        match chance.randrange(4 if depth else 2):
            case 0:
                return text()
            case 1:
                return chance.choice([None, 0, 1.5, True])
            case 2:
                return [value(depth - 1) for _ in range(2)]
        return {key: value(depth - 1) for key in chance.sample(keys, 3)}

    for _ in range(2000):
        message = text()
        assert set(speaker.typed(message)) <= {*message, "\n"}
        assert refusals.reason(message) in message
        assert all(told in message for _, told in answers.answered(ASKED, message))
        assert all(asked and told for asked, told in answers.answered(value(), value()))
        assert "memdeck" in message or not runs_memdeck(message)
