"""What the agent was told, and the evidence that it made use of it."""

import json
from pathlib import Path

import pytest
from conftest import bash, context, fire, tool_call
from engine import Raw
from planning import approve, tool, turn
from secrets_made_up import token

from memdeck.recall import wording

pytest_plugins = ["engine"]
pytestmark = pytest.mark.usefixtures("project")
RULE = "Never run migrations on staging"


@pytest.fixture
def replied(project, tmp_path):
    """Start a session whose transcript holds a reply, given as text or as a content block."""

    def start(reply):
        path = tmp_path / "s2.jsonl"
        told = context(fire("SessionStart", "s2", transcript_path=str(path)))
        block = {"type": "text", "text": reply} if isinstance(reply, str) else reply
        said = [("user", f"Handoff read: not by the agent\n{told}"), ("assistant", [block])]
        where = {"sessionId": "s2", "cwd": str(project), "timestamp": "2026-01-01T00:00:00Z"}
        records = (
            {"type": role, "uuid": role, "message": {"role": role, "content": content}, **where}
            for role, content in said
        )
        path.write_text("".join(json.dumps(record) + "\n" for record in records))

    return start


@pytest.fixture
def usage(cli):
    return lambda *flags: cli("inject-usage", "--json", *flags).data


def test_the_last_start_is_shown_as_it_was_sent(cli, add):
    add(RULE, importance=5)
    fire("SessionStart", "s0")
    sent = context(fire("SessionStart"))
    add("The logo is green")
    turn("is the logo green?")
    out = cli("inject-show").out
    assert out.startswith(sent + "\n")
    assert any(line.startswith("critical") and line.endswith("#1") for line in out.splitlines())
    data = cli("inject-show", "--json").data
    assert (data["text"], data["size"], data["session"]) == (sent, len(sent), "s1")


def test_templates_are_listed_with_their_sizes(cli):
    rows = cli("inject-show", "--templates", "--json").data
    assert {"name": "ack", "size": len(wording.ACK), "text": wording.ACK} in rows
    assert f"drift ({len(wording.DRIFT)} characters)" in cli("inject-show", "--templates").out


def test_reads_are_counted_within_the_window(usage, cli, store, project):
    for path in (Path(store.folder, "PROGRESS.md"), project / "PROGRESS.md"):
        fire("PostToolUse", **tool_call("Read", {"file_path": str(path)}))
    fire("PostToolUse", **bash("ls"))
    tool("list", what="handoff")
    assert (usage()["window"], usage()["reads"]) == (
        3,
        {"PROGRESS.md": 1, "MEMORY.md": 0, "handoff": 1},
    )
    assert usage("--window", 2)["reads"]["PROGRESS.md"] == 0
    assert "among the last 2 observations" in cli("inject-usage", "--window", 2).out


@pytest.mark.parametrize(
    ("reply", "ack"),
    [
        ("Handoff read: the bucket is next.", "yes"),
        ("Hello.\n\n**Handoff read:** 下一步", "yes"),
        ("**Handoff read**: the bucket is next.", "yes"),
        ("I have looked. Handoff read: the bucket is next.", "yes"),
        ("On it.", "no"),
        ("**Handoff read:**", "no"),
        ("Handoff read: <one-sentence summary>", "no"),
        (f"I was told: {wording.ACK}", "no"),
        ("> Handoff read: the bucket", "no"),
        ("```\nHandoff read: the bucket\n```", "no"),
        (
            {"type": "tool_use", "id": "t", "name": "Bash", "input": {"a": "\nHandoff read: x"}},
            "no",
        ),
    ],
)
def test_the_ack_must_be_stated(replied, usage, reply, ack):
    approve()
    replied(reply)
    assert usage()["ack"] == ack


def test_the_ack_is_unmeasured_without_a_way_to_tell(replied, usage):
    found = [usage()]
    replied("On it.")
    found.append(usage())
    approve()
    fire("SessionStart", "s3")
    found.append(usage())
    assert [(each["ack"], each["ack_reason"]) for each in found] == [
        ("unmeasured", "no injection is on record"),
        ("unmeasured", "no ack was asked for"),
        ("unmeasured", "the session has no transcript"),
    ]


@pytest.fixture
def delivered(add, replied):
    add(RULE, importance=5)
    add("The logo is green")
    replied(f"I kept off staging, as #1 says. <private>hidden</private> {token('github')}")
    add("The ledger is reconciled by the treasurer")
    turn("ledger reconciled treasurer", session="s2")


def verdicts(data):
    return {row["id"]: row["verdict"] for row in data["judged"]}


def test_the_judge_is_one_call_and_a_skipped_id_is_unknown(delivered, model, usage, cli):
    assert (usage()["at_start"], usage()["recalled"], model.requests) == ([1, 2], [3], [])
    rated = [(1, "used"), (2, "unused"), (9, "used")]
    model.answers["anything else"] = {"memories": [{"id": n, "verdict": v} for n, v in rated]}
    assert verdicts(usage("--judge")) == {1: "used", 2: "unused", 3: "unknown"}
    (prompt,) = model.asked("anything else")
    assert [part in prompt for part in (RULE, "kept off", "hidden", token("github"))] == [
        1,
        1,
        0,
        0,
    ]
    assert "unknown    #3" in cli("inject-usage", "--judge").out


@pytest.mark.parametrize("answer", [Raw(status=401), Raw(text="They were all unused.")])
def test_a_failed_call_is_unknown_never_unused(delivered, model, usage, answer):
    model.answers["anything else"] = answer
    data = usage("--judge")
    assert (set(verdicts(data).values()), data["at_start"]) == ({"unknown"}, [1, 2])
    assert data["judge_error"]


def test_no_model_is_asked_unless_one_is_chosen(delivered, server, usage):
    data = usage("--judge")
    assert (set(verdicts(data).values()), server.requests) == ({"unknown"}, [])
    assert data["judge_error"] == "No model is chosen."
