"""A prompt recalls up to three memories that it is about, and usually nothing."""

import json
from pathlib import Path
from random import Random

import pytest
from conftest import context, fill, fire, tool_call

from memdeck.recall.prompt import consider, searchable
from memdeck.server.serve import call
from memdeck.store import deliveries, feed, memories
from memdeck.store.journal import Author

DEV = json.loads((Path(__file__).parents[1] / "bench/recall-dev.json").read_text("utf-8"))
FACT = "The ledger is reconciled by the treasurer"
ASK = "who reconciles the ledger?"


def recalled(prompt, session="s1", **fields):
    return context(fire("UserPromptSubmit", session, prompt=prompt, **fields))


def load(store, rows):
    return {fill(store, [row["text"]], cues=row["cues"])[0]: row["id"] for row in rows}


def sent(store, prompt):
    return [found.memory.id for found in consider(store, searchable(prompt)) if found.sent]


def prompts(kind):
    return [prompt for prompt in DEV["prompts"] if prompt["kind"] == kind]


def firing_rate(store):
    unrelated = prompts("none")
    return sum(bool(sent(store, prompt["text"])) for prompt in unrelated) / len(unrelated)


@pytest.mark.parametrize(("kind", "least"), [("lexical", 0.9), ("paraphrase", 0.6)])
def test_dev_prompts_find_their_memory(store, kind, least):
    labels = load(store, DEV["memories"])
    found = [
        any(labels[number] in prompt["relevant"] for number in sent(store, prompt["text"]))
        for prompt in prompts(kind)
    ]
    assert sum(found) / len(found) >= least


@pytest.mark.parametrize(("size", "seed"), [(120, 0), *((5, seed) for seed in range(5))])
def test_unrelated_dev_prompts_rarely_fire(store, size, seed):
    load(store, Random(seed).sample(DEV["memories"], size))
    assert firing_rate(store) <= 0.1


def test_a_memory_arrives_framed_with_its_id_and_without_its_cues(add):
    add(FACT, category="decision", cues=["monthly bookkeeping chores"])
    reply = fire("UserPromptSubmit", prompt="time for the bookkeeping chores")
    assert context(reply).splitlines() == [
        "<memdeck>",
        "Earlier notes from this project, which may not apply here:",
        f"- #1 [decision] {FACT}",
        "</memdeck>",
    ]
    assert reply["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert reply["systemMessage"] == "memdeck ▸ recall 1 memory #1"


@pytest.mark.parametrize(
    "prompt",
    [
        *("", "ok", "continue", "resume", "go on", "keep going", "Keep going!", "继续", "接着做"),
        *("ledger", "the ledger please", "rename this function and fix the test"),
        f"<private>{ASK}</private>",
        f"<task-notification>{ASK}</task-notification>",
        f"<memdeck>\n- #1 [note] {FACT}\n</memdeck>",
    ],
)
def test_a_prompt_about_nothing_stored_adds_zero_bytes(add, prompt):
    add(FACT)
    add("make needs --keep-going to resume or continue", cues=["keep going", "继续", "接着做"])
    assert fire("UserPromptSubmit", prompt=prompt) == {}


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("连接超时时间设置为三十秒", "连接超时"),
        ("超时以后不要重试", "超时 重试"),
        ("提交之前必须释放锁", "锁 释放"),
        ("重启redis之后要预热", "redis 预热"),
        ("redis 重启以后要预热", "重启redis之后"),
        ("배포는 금요일에 하지 않는다", "금요일 배포 괜찮아?"),
        ("キャッシュは毎晩消える", "ｷｬｯｼｭの設定"),
    ],
)
def test_a_short_cjk_prompt_recalls(add, text, prompt):
    add(FACT)
    add(text)
    assert text in recalled(prompt)


@pytest.mark.parametrize("padding", ["", "word " * 90, "word " * 3000, "对账" * 400, "<b>" * 900])
def test_at_most_three_memories_and_1536_bytes(store, padding):
    fill(store, (f"{FACT} of branch {number} {padding}" for number in range(8)))
    text = recalled(ASK)
    assert 1 <= text.count("\n- #") <= 3
    assert padding or text.count("\n- #") == 3
    assert len(text.encode()) <= 1536
    assert text.endswith("</memdeck>")


def test_the_request_at_the_end_of_a_long_paste_is_seen(add):
    add(FACT)
    assert FACT in recalled("INFO worker heartbeat\n" * 5000 + ASK)


def test_a_replaced_memory_is_not_recalled(add):
    add("The request timeout is 30 seconds", cues=["request timeout"])
    add("The request timeout is 60 seconds")
    text = recalled("what is the request timeout")
    assert "60 seconds" in text and "30 seconds" not in text


@pytest.mark.parametrize(("source", "again"), [("compact", True), ("resume", False)])
def test_a_memory_is_shown_once_a_session_until_compaction(add, source, again):
    add(FACT, importance=2)
    assert FACT in recalled(ASK)
    assert recalled(ASK) == ""
    assert FACT in recalled(ASK, "s2")
    fire("SessionStart", source=source)
    assert (FACT in recalled(ASK)) == again


@pytest.mark.parametrize(
    ("event", "importance", "counts"),
    [("SessionStart", 3, True), ("SessionStart", 2, False), ("SubagentStart", 5, False)],
    ids=["in-full", "index-line", "to-a-subagent"],
)
def test_only_the_whole_text_in_the_same_context_counts_as_shown(add, event, importance, counts):
    add(FACT, importance=importance)
    assert FACT in context(fire(event))
    assert (recalled(ASK) == "") == counts


def test_what_a_session_saved_is_its_own_and_is_not_recalled_to_it(store, project):
    own = tool_call("mcp__memdeck__remember", {"text": FACT})
    author = Author(origin=memories.AGENT, agent="claude", call=own["tool_use_id"])
    call(str(project), author, "remember", {"text": FACT})
    fire("PostToolUse", **own)
    assert memories.get(store, 1).session == 1
    assert recalled(ASK) == ""
    assert FACT in recalled(ASK, "s2")


def test_a_prompt_that_arrives_twice_counts_once(store):
    fill(store, (f"{FACT} of branch {number}" for number in range(6)))
    assert FACT in recalled(ASK, prompt_id="p1")
    assert recalled(ASK, prompt_id="p1") == ""
    assert FACT in recalled(ASK, prompt_id="p2")
    recalled("typed during that turn", prompt_id="p2")
    typed = feed.select(store, "WHERE kind = ? ORDER BY id", (feed.PROMPT,))
    assert [entry.text for entry in typed] == [ASK, ASK, "typed during that turn"]


def test_recalls_are_counted_apart_from_starts_and_a_trial_counts_as_neither(store, add, cli):
    add(FACT)
    fire("SessionStart")
    recalled(ASK, "s2")
    recalled(ASK, "s3")
    assert cli("recall", ASK, "--json").data[0]["sent"]
    usage = deliveries.usage(store, 1)
    assert (usage.starts, usage.recalls) == (1, 2)
