"""Rules and guards in the dashboard: the Rules screen, stopped calls, proposals and the form."""

import threading

import pytest

from memdeck.curate import trying
from memdeck.history.ingest import indexing
from memdeck.hooks.dispatch import dispatch
from memdeck.store.memory import guards, memories
from memdeck.store.memory.drafts import Draft
from memdeck.store.memory.journal import YOU, Author
from memdeck.store.memory.memories import EXTRACTED
from memdeck.store.memory.writer import save
from memdeck.views.core import keymap
from memdeck.views.demo import Demo
from memdeck.views.shell.form import FIELDS
from support.cases.history_cases import past  # noqa: F401
from support.fronts.dashboard import dashboard
from support.helpers import bash, fire

PNPM = "Use pnpm, never npm"
SAID = "no! this repo is on pnpm"
MODEL = Author(origin=EXTRACTED, agent="claude")


@pytest.fixture
def rule(store):
    """Save a rule. One that a model saves has only a proposed guard."""

    def write(text=PNPM, author=YOU, **fields):
        fields = {"on_command": ["npm install"], "guard": "block", "quote": SAID, **fields}
        return save(store, Draft(text=text, category="rule", said=[1], **fields), author).memory

    return write


def is_stopped(command="npm install left-pad", session="s1"):
    reply = fire("PreToolUse", session, **bash(command))
    return reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


def latest(store, number=1):
    return memories.chain(store, memories.get(store, number))[0]


def fill_in(field, text):
    """The keys that replace one field of a form that has just opened."""
    return [*["tab"] * (list(FIELDS).index(field) + 1), "backspace", *text]


def test_a_rule_is_listed_with_its_counts_triggers_and_guard(rule):
    rule()
    with dashboard() as ui:
        assert ui.press("8").cursor.split()[:7] == ["#1", "1", "0", "0", "block", "npm", "install"]
        assert is_stopped()
        assert is_stopped(session="s2")
        assert ui.refresh().cursor.split()[:4] == ["#1", "1", "2", "2"]
        assert "command   npm install" in ui.resize(80, 24).screen
        assert ui.cursor.split()[4:7] == ["block", "Use", "pnpm,"]
        assert "[8 Rules]" in ui.lines[0]


@pytest.fixture
def repositorys_rule(project, store):
    folder = project / ".memdeck/memories"
    folder.mkdir(parents=True)
    header = "category: rule\non_command: [npm install]\nguard: block"
    (folder / "pnpm.md").write_text(f"---\n{header}\n---\n{PNPM}\n")
    fire("SessionStart", source="startup")


def test_a_repositorys_rule_and_a_proposal_are_marked(repositorys_rule):
    with dashboard() as ui:
        row = ui.press("8").cursor
        assert "block?" in row
        assert f"repository: {PNPM}" in row
        assert not is_stopped()
        ui.press("a")
    assert is_stopped()


def test_turning_down_a_repositorys_guard_does_not_accept_its_rule(repositorys_rule):
    with dashboard() as ui:
        assert "to remind" in ui.press("8", "B").footer
        assert f"repository: {PNPM}" in ui.cursor


def test_a_rule_is_written_guarded_and_archived(store):
    with dashboard() as ui:
        assert "No rules yet" in ui.press("8").screen
        ui.press("n", *PNPM, "ctrl+s")
        assert "#1 has no trigger" in ui.press("b").screen
        assert "#1 has no trigger" in ui.press("O").screen
        ui.press("e", *fill_in("on_command", "npm install; npm i"), "ctrl+s")
        assert (latest(store).category, is_stopped()) == ("rule", False)
        ui.press("b", *"block", "enter")
        assert is_stopped("npm i")
        assert "No rules yet" in ui.press("x").screen
    assert not is_stopped()


def test_global_rules_have_the_screen_too(rule):
    rule(scope="global")
    with dashboard() as ui:
        assert "#g1" in ui.press("P", *"global", "enter", "8").cursor
        assert "no tool call to try" in ui.press("O").screen
        assert "#g1 to pause" in ui.press("B").footer


def test_one_key_in_live_relaxes_the_rule_that_stopped_a_call(rule, store):
    rule()
    assert is_stopped()
    with dashboard() as ui:
        assert "■ stopped     npm install left-pad  #1 Use pnpm" in ui.cursor
        for shown in ("call      npm install left-pad", f"rule      #1 {PNPM}", "“no! this repo"):
            assert shown in ui.screen
        assert ui.footer.startswith(" B relax")
        assert "#1 to pause" in ui.press("B").footer
        assert "#1 to remind" in ui.press("B").footer
        assert "stops no call now" in ui.press("B").footer
        assert not is_stopped(session="s2")
        ui.press("u", "u")
    assert guards.level(latest(store)) == "block"


def test_relaxing_reaches_a_rule_that_was_reworded_since(rule, store):
    rule()
    assert is_stopped()
    with dashboard() as ui:
        ui.press("e", *" here", "ctrl+s", "k")
        assert "■ stopped" in ui.cursor
        assert "#2 to pause" in ui.press("B").footer


def test_a_call_that_two_rules_stopped_asks_which_to_relax(rule, store):
    rule()
    rule("Ask before adding a dependency")
    assert is_stopped()
    with dashboard() as ui:
        ui.press("B", *"dependency", "enter")
    assert [latest(store, number).guard for number in (1, 2)] == ["block", "pause"]


def test_review_shows_what_a_proposal_would_have_matched_and_arms_it(rule, past):  # noqa: F811
    past("old").user("add lodash").run("cd web && npm install lodash").run("ls")
    indexing.refresh()
    rule(author=MODEL)
    with dashboard() as ui:
        assert "Review·2" in ui.lines[0]
        assert "Accepted #1" in ui.press("3", "a").footer
        assert not is_stopped()
        screen = ui.press("]").screen
        assert "[Guards·1]" in screen
        assert "1 of 2 past calls" in screen
        assert "cd web && npm install lodash" in screen
        assert "Armed #1" in ui.press("a").footer
        assert "[3 Review]" in ui.lines[0]
    assert is_stopped()


def test_a_proposal_that_is_turned_down_still_reminds(rule, store):
    rule(author=MODEL)
    with dashboard() as ui:
        assert "All clear" in ui.press("3", "[", "B").screen
    kept = latest(store)
    assert (kept.active, kept.guard, kept.on_command) == (True, "remind", ["npm install"])


def test_no_key_waits_for_a_trial(rule, store, monkeypatch):
    """The trial ends only once the key that follows it has armed the guard."""
    rule(author=MODEL)
    armed, waited = threading.Event(), []

    def slow(own, memory):
        for _ in range(200):
            if memories.get(own, 1).is_armed:
                armed.set()
            if armed.wait(0.05):
                break
        waited.append(armed.is_set())
        return trying.Trial(memory)

    monkeypatch.setattr("memdeck.views.rules.trials.try_on_history", slow)
    with dashboard() as ui:
        ui.press("3", "[", "a")
    assert waited == [True]


@pytest.mark.parametrize(
    ("keys", "level"),
    [
        ([], "remind"),
        (list(" here"), "remind"),
        (fill_in("on_command", "npm ci"), "remind"),
        (fill_in("guard", "block"), "block"),
        (fill_in("guard", "pause"), "pause"),
    ],
)
def test_the_form_arms_a_proposal_only_if_its_guard_is_changed(rule, store, keys, level):
    rule(author=MODEL)
    with dashboard() as ui:
        assert "block (proposed)" in ui.press("8", "e").screen
        assert not ui.press(*keys, "ctrl+s").app.shell.dialog
    saved = latest(store)
    assert (guards.level(saved), guards.is_proposed(saved)) == (level, level == "remind")


def test_a_refused_pattern_keeps_the_draft_and_names_the_cause(store):
    with dashboard(size=(80, 24)) as ui:
        screen = ui.press("8", "n", *PNPM, *fill_in("on_path", "**"), "ctrl+s").screen
        assert "would match everything" in screen
        assert PNPM in screen
        assert all(name.replace("_", " ") in screen for name in FIELDS)
        ui.press("/", *"gen", "ctrl+s")
    assert latest(store).on_path == ["**/gen"]


def test_a_semicolon_in_a_pattern_survives_the_form(rule, store):
    rule(on_text=["debugger;", "for (;;)"])
    with dashboard() as ui:
        to_field = ["tab"] * (list(FIELDS).index("on_text") + 1)
        ui.press("8", "e", *to_field, "end", *"; alert(", "ctrl+s")
    assert latest(store).on_text == ["debugger;", "for (;;)", "alert("]
    assert latest(store).is_armed


@pytest.mark.parametrize("before", ["", "debugger ; "])
def test_the_form_refuses_an_indented_text_and_keeps_what_was_typed(rule, store, cli, before):
    rule()
    refusal = "A pattern in on_text is indented"
    assert refusal in cli("edit", "1", "--on-text", "    print(", status=1).err
    with dashboard() as ui:
        assert (
            refusal
            in ui.press("8", "e", *fill_in("on_text", f"{before}    print("), "ctrl+s").screen
        )
        assert not latest(store).on_text
        ui.press(*["left"] * len("print("), *["backspace"] * 4, "ctrl+s")
    assert latest(store).on_text == (["debugger", "print("] if before else ["print("])


def test_memories_shows_and_finds_guards(rule, add):
    rule()
    add("Local Postgres listens on 5544")
    with dashboard() as ui:
        assert "1 of 2" in ui.press("2", "/", *"is:guarded", "enter").screen
        assert f"block {PNPM}" in ui.cursor


def test_context_names_the_rule_that_stopped_a_call(rule):
    rule()
    assert is_stopped()
    with dashboard() as ui:
        assert "stopped call  #1" in ui.press("6").cursor
        assert "Sent to stop a call" in ui.screen


def test_keys_that_a_user_chose_earlier_keep_their_actions(project):
    for action, key in {"archive": "b", "pin": "B", "zoom": "O", "theme": "8"}.items():
        keymap.change(action, key)
    chosen = keymap.chosen()
    assert [chosen[name] for name in ("guard", "relax", "try", "show_rules")] == [()] * 4


def test_in_the_demo_a_correction_stops_another_agents_call():
    replies = []
    with Demo() as demo:
        demo.play(lambda *sent: replies.append((sent[0], dispatch(*sent))), lambda: True)
        with dashboard(demo.directory) as ui:
            assert "codex   ■ stopped     pip install locust" in ui.screen
    assert [agent for agent, reply in replies if '"deny"' in reply] == ["codex"]
