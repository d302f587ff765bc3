"""Correcting memories from the command line: updates, `undo`, and slips of the hand."""

import pytest

from memdeck.store.memory import journal
from memdeck.store.memory.drafts import Draft
from memdeck.store.memory.writer import save
from support.engine import turn, work
from support.fronts.dashboard import dashboard
from support.helpers import ask, memdeck

pytestmark = pytest.mark.usefixtures("project")
CLAUDE = journal.Author(origin="agent", agent="claude")


def active():
    return sorted(row["id"] for row in ask("list"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The default branch is master", "The default branch is now main"),
        ("Staging uses Postgres 16", "Staging now uses Postgres 17"),
        ("We need a VPN to reach staging", "We no longer need a VPN to reach staging"),
        ("Dependencies are installed with Yarn", "We switched from Yarn to pnpm"),
    ],
)
def test_an_update_that_says_so_supersedes(old, new):
    memdeck("add", old)
    assert ask("add", new)["retired"] == [1]


def test_another_subject_is_no_conflict():
    memdeck("add", "Access tokens expire after 15 minutes by default")
    saved = ask("add", "Refresh tokens expire after 30 days by default")
    assert (saved["retired"], saved["flagged"]) == ([], [])


@pytest.fixture
def tidied(store):
    """The user has saved #1, an agent #2, and the background job has then tidied."""
    memdeck("add", "Deploys go through ship.sh")
    save(store, Draft(text="Redis holds the carts"), CLAUDE)
    for number in range(5):
        turn(f"Export the ledger for month {number}")
    work()
    assert ask("undo", "--list")[0]["summary"].startswith("Tidied")


def test_undo_takes_back_the_users_own_step_and_never_the_tidying(tidied):
    assert "Deploys go through" in memdeck("undo").stdout
    assert active() == [2]
    assert "Deploys go through" in memdeck("redo").stdout
    memdeck("undo")
    assert "Redis" in memdeck("undo").stdout
    assert "nothing to undo" in memdeck("undo", status=1).stderr


def test_the_dashboard_takes_back_neither_the_tidying_nor_what_was_done_elsewhere(tidied):
    steps = ask("undo", "--list")
    with dashboard() as ui:
        ui.press("2", "u")
    assert (active(), ask("undo", "--list")) == ([1, 2], steps)


@pytest.mark.parametrize("second", ["2", "#2", "2,3", "grid"])
def test_edit_takes_no_second_memory_for_the_text(second):
    memdeck("add", "Buttons are rounded")
    memdeck("add", "Layouts use CSS grid", "--name", "grid")
    assert "one memory" in memdeck("edit", 1, second, "--topic", "css", status=2).stderr
    assert active() == [1, 2]
    assert ask("edit", 1, "--text", second)["retired"] == [1]


def test_the_usual_synonyms_work():
    memdeck("remember", "Deploys go through ship.sh")
    assert ask("get", 1) == ask("show", 1)
    assert ask("ls") == ask("list") != []
    assert [row["id"] for row in ask("find", "deploys")] == [1]
    assert memdeck("rm", 1).stdout.startswith("Archived #1")


def test_a_summary_spells_out_a_mark_that_reorders_text(cli):
    cli("add", "Invoices use DejaVu fonts")
    assert "(tag a\\u202eb)" in cli("edit", "1", "--add-tag", "a\u202eb").out
