"""Every action of the table, run by its key, with what it must bring about.

A scene is a list of steps in one dashboard. A step's check must fail before it and hold after it.
"""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from conftest import fill, fire, raw_hook
from dashboard import dashboard
from history_cases import past  # noqa: F401
from other_stores import ClaudeMem
from planning import BUCKET, DOCS, TESTS, approve

from memdeck.history import indexing
from memdeck.plan import plans
from memdeck.store import feed, flags, memories, tasks
from memdeck.store.files import home
from memdeck.store.settings import read
from memdeck.views import keymap
from memdeck.views.actions import ACTIONS, SCREENS

NOTO = "Invoices need the Noto fonts"


@dataclass
class Step:
    action: str
    check: Callable
    then: tuple = ()
    """The keys that answer its dialog."""
    before: tuple = ()


def memory(number, test):
    return lambda w: any(test(found) for found in memories.by_ids(w.store, [number]))


def shows(text):
    return lambda w: text in w.deck.screen


def on_row(number):
    return lambda w: w.deck.app.page.main.cursor == number


def marks(*ids):
    return lambda w: w.deck.app.page.marks == set(ids)


def chosen(name, value):
    return lambda w: read(home()).get(name) == value


def open_pairs(number):
    return lambda w: flags.count_open(w.store) == number


def typed(text, *then):
    return (*text, *then)


def asked_for(trigger):
    return lambda w: trigger in [task.trigger for task in tasks.queued(w.store)]


def reader_on(row):
    return lambda w: w.deck.app.page.messages.cursor == row


SCENES = {
    "curating": [
        Step("pin", memory(3, lambda m: m.pinned), before=("2",)),
        Step("raise", memory(3, lambda m: m.importance == 4)),
        Step("lower", memory(3, lambda m: m.importance == 3)),
        Step("copy", lambda w: w.deck.app.clipboard == NOTO),
        Step("archive", memory(3, lambda m: not m.active)),
        Step("undo", memory(3, lambda m: m.active)),
        Step("redo", memory(3, lambda m: not m.active)),
        Step("archived", shows("✗ #3")),
        Step("restore", memory(3, lambda m: m.active)),
        Step("undo_log", memory(3, lambda m: not m.active), typed("restored", "enter")),
        Step("back", shows("2 of 2, newest")),
        Step("edit", memory(4, lambda m: m.text.endswith("5544!")), ("!", "ctrl+s"), ("g",)),
        Step("edit_outside", memory(5, lambda m: m.text == "Postgres is gone")),
        Step("share", lambda w: any(w.project.glob(".memdeck/memories/*.md")), ("enter",)),
        Step("new", memory(6, lambda m: m.text == "Use tabs"), typed("Use tabs", "ctrl+s")),
        Step("make_global", lambda w: memories.count_active(w.store.global_store), ("enter",)),
        Step("forget", lambda w: not memories.by_ids(w.store, [5]), ("enter",), ("g",)),
    ],
    "marking": [
        Step("mark", marks(3), before=("2",)),
        Step("mark_range", marks(3, 2)),
        Step("merge", memory(3, lambda m: m.successor == 4), ("ctrl+s",)),
        Step("mark_all", marks(4, 1)),
        Step("sort", shows("oldest first"), before=("escape",)),
        Step("search", shows("1 of 2, oldest"), typed("ship", "enter")),
        Step("next_tab", shows("[Chain]")),
        Step("previous_tab", shows("[Detail]")),
        Step("next_pane", lambda w: w.deck.app.focused.id == "detail"),
        Step("previous_pane", lambda w: w.deck.app.focused.id == "list"),
        Step("zoom", lambda w: w.deck.screen.count("╭") == 1),
        Step("origin", shows("paused")),
        Step("follow", shows("following")),
        Step("open", shows("[2 Memories]")),
    ],
    "pairs": [
        Step("keep_older", memory(5, lambda m: not m.active), before=("3",)),
        Step("keep_newer", memory(4, lambda m: not m.active), before=("u",)),
        Step("accept", open_pairs(0), before=("u",)),
    ],
    "moving": [
        *(Step(f"show_{name}", shows(f" {SCREENS[name]}]")) for name in reversed(SCREENS)),
        Step("down", on_row(1), before=("2",)),
        Step("up", on_row(0)),
        Step("page_down", on_row(25)),
        Step("bottom", on_row(102)),
        Step("page_up", on_row(77)),
        Step("top", on_row(0)),
        Step("right", shows("column 2 of"), before=("7", "/", *"SELECT 1, 2", "enter")),
        Step("left", shows("column 1 of")),
        Step("help", shows("[4 Plan]"), typed("go to plan", "enter")),
        Step("palette", shows("/ #3"), typed("noto", "enter")),
        Step("project", shows("Global ▾"), typed("global", "enter")),
        Step("quit", lambda w: w.left == [{}]),
    ],
    "plan": [
        Step(
            "status",
            lambda w: plans.require(w.store).steps[0].status == plans.DONE,
            ("enter",),
            ("4", "g"),
        ),
        Step("verdict", shows("on-track"), ("enter",)),
        Step("why", shows("#3 which noto fonts"), before=("2",)),
        Step(
            "as_session", shows("already shown"), before=("6", "/", *"invoices noto fonts", "enter")
        ),
    ],
    "history": [
        Step("index", lambda w: w.deck.app.shell.indexer.wait() or indexing.is_started()),
        Step("next_hit", reader_on(2), before=("/", *"pool", "enter", "enter", "g")),
        Step("previous_hit", reader_on(0)),
        Step(
            "hand_off",
            lambda w: "runs dry" in w.deck.app.clipboard,
            typed("codex", "enter", "enter"),
        ),
        Step("resume", lambda w: [ran[1:] for ran in w.ran] == [["--resume", "pool"]], ("enter",)),
    ],
    "setting up": [
        Step(
            "settings",
            chosen("ack", "always"),
            (*typed("ack", "enter"), *typed("always every", "enter")),
        ),
        Step("theme", chosen("theme", "light"), ("down", "enter")),
        Step(
            "keys",
            lambda w: keymap.chosen()["zoom"] == ("z", "f4"),
            typed("zoom", "enter", *" f4", "enter"),
        ),
        Step("errors", lambda w: not feed.unseen_errors(w.store), ("escape",)),
        Step("import", memory(4, lambda m: "limiter" in m.text), ("enter",)),
        Step("consolidate", asked_for(tasks.ASKED), ("enter",)),
        Step("consolidate_deep", asked_for(tasks.ASKED_DEEP), ("enter",)),
        Step("wire", lambda w: (w.user / ".claude/settings.json").exists(), ("enter", "escape")),
        Step("model", chosen("llm.backend", "session"), typed("session", "enter", "enter")),
        Step("demo", lambda w: w.left == [{"for_demo": True}]),
    ],
}
ONLY_IN_THE_WINDOW = {"compact"}
"""test_window.py drives these."""


def test_every_action_has_a_step():
    covered = {step.action for steps in SCENES.values() for step in steps}
    assert covered == ACTIONS.keys() - ONLY_IN_THE_WINDOW


@pytest.fixture
def world(store, add, project, user, monkeypatch):
    """It notes the programs that would be started, and the ways of leaving."""
    add("Deploys go through ship.sh")
    add("Local Postgres listens on 5544")
    add(NOTO)
    world = SimpleNamespace(store=store, project=project, user=user, ran=[], left=[])
    monkeypatch.setenv("PATH", os.defpath)  # so that no agent is found
    monkeypatch.setattr("click.edit", lambda *_, **__: "Postgres is gone")
    return world


def prepare(scene, world, past, monkeypatch):  # noqa: F811
    if scene == "pairs":
        with world.store:
            pair = fill(world.store, ["The timeout is 30 s", "The timeout is 60 s"])
            flags.flag(world.store, *pair, "they conflict")
    elif scene == "moving":
        fill(world.store, [f"widget{number}" for number in range(100)])
    elif scene == "plan":
        approve(f"# Limiter\n\n- [ ] {BUCKET}\n- [ ] {TESTS}\n- [ ] {DOCS}")
        fire("UserPromptSubmit", prompt="which noto fonts do invoices need")
    elif scene == "history":
        past("pool").user("the pool is empty").run("ls").reply("The pool no longer runs dry.")
        monkeypatch.setattr("shutil.which", lambda _: sys.executable)
        monkeypatch.setattr("subprocess.call", lambda command, cwd: world.ran.append(command))
    elif scene == "setting up":
        raw_hook(b"not json")
        ClaudeMem(world.user / ".claude-mem").note("Fixed the limiter")


@pytest.mark.parametrize("scene", SCENES)
def test_scene(scene, world, past, monkeypatch):  # noqa: F811
    prepare(scene, world, past, monkeypatch)
    with dashboard() as world.deck:
        monkeypatch.setattr(world.deck.app, "suspend", nullcontext)
        monkeypatch.setattr(world.deck.app, "leave", lambda **how: world.left.append(how))
        for step in SCENES[scene]:
            if step.before:
                world.deck.press(*step.before)
            assert not step.check(world), f"{step.action} has nothing to do:\n{world.deck.screen}"
            world.deck.act(step.action, *step.then)
            assert step.check(world), f"{step.action} did not do it:\n{world.deck.screen}"
