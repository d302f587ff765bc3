import sys
import time

import pytest

from memdeck.store.memory import flags, memories
from memdeck.store.memory.authority import is_users_own
from memdeck.store.memory.drafts import Draft
from memdeck.store.memory.journal import Author
from memdeck.store.memory.writer import save
from memdeck.views.memories import model as view
from support.fronts.dashboard import dashboard

CLAUDE = Author(origin="agent", agent="claude")


@pytest.fixture
def ui(add):
    add("Deploys go through scripts/ship.sh", category="decision", topic="release", tags=["ci"])
    add("Local Postgres listens on 5544", category="config", importance=4, cues=["a; b"])
    add("Invoices need the Noto fonts", category="bug", importance=2)
    with dashboard() as driver:
        yield driver.press("2")


def active(store):
    return {memory.id: memory.text for memory in memories.select(store, "WHERE active")}


def test_search_narrows_the_list_as_one_types(ui):
    assert "3 of 3, newest first" in ui.screen
    ui.press("/").type("postg")
    assert "#2" in ui.cursor
    assert "Deploys" not in ui.screen
    assert "1 of 3, best first" in ui.screen


def test_letters_typed_straight_after_the_slash_are_not_commands(ui, store):
    ui.press("/", *"xpx")
    assert len(active(store)) == 3
    assert "No memory matches" in ui.screen


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("cat:bug", [3]),
        ("CAT:Dec", [1]),
        ("imp:3+", [2, 1]),
        ("imp:2-3", [3, 1]),
        ("topic:Release", [1]),
        ("tag:ci deploy", [1]),
        ("agent:you since:1h", [3, 2, 1]),
        ("since:2999-01-01", []),
        ("#3 #1", [3, 1]),
        ("is:archived", []),
    ],
)
def test_filters(ui, typed, shown):
    ui.press("/", *typed, "enter")
    assert list(ui.app.page.main.keys) == shown


def test_a_filter_completes_on_the_right_arrow(ui):
    ui.press("/", *"topic:r").press("right")
    assert "/ topic:release" in ui.screen


def test_a_wrong_filter_says_what_it_takes(ui):
    assert "imp: takes 1 to 5" in ui.press("/", *"imp:9").screen


def test_no_hits_names_the_filter_that_hides_them(ui):
    assert "cat:bug hides 1 memory" in ui.press("/", *"postgres cat:bug").screen


def test_archive_undo_redo(ui, store):
    ui.press("x")
    assert 3 not in active(store)
    assert "Archived #3. u to undo" in ui.footer
    assert "#2" in ui.cursor
    ui.press("u")
    assert 3 in active(store)
    assert "#3" in ui.cursor
    ui.press("U")
    assert 3 not in active(store)


def test_a_burst_of_keys_acts_on_one_row_after_another(ui, store):
    ui.press("x", "x")
    assert list(active(store)) == [1]


def test_an_archived_memory_is_found_and_restored(ui, store):
    ui.press("x", "/", *"noto")
    assert "is:archived finds 1 memory" in ui.screen
    ui.press(*" is:archived", "enter", "X")
    assert 3 in active(store)


def test_a_key_after_a_search_acts_on_its_result_however_the_keys_are_spaced(
    ui, store, monkeypatch
):
    find = view.find
    monkeypatch.setattr(view, "find", lambda *given: time.sleep(0.01) or find(*given))
    ui.press("/", *"noto", "enter")
    for gap in range(8):
        ui.press("x")
        assert 3 not in active(store)
        ui.press("/", *" is:archivedx").press("backspace", "enter", "X", gap=gap)
        assert 3 in active(store), gap
        ui.press("/", *["backspace"] * 12, "enter")


def test_undo_takes_back_ones_own_step_though_an_agent_has_saved_since(ui, store):
    ui.press("x")
    save(store, Draft(text="Redis holds the carts"), CLAUDE)
    ui.press("u")
    assert set(active(store)) == {1, 2, 3, 4}


def test_an_edit_makes_a_new_version_and_the_cursor_follows_it(ui, store):
    ui.press("j", "e", *["backspace"] * 4, *"6000", "ctrl+s")
    edited = memories.get(store, 4)
    assert (edited.text, edited.category, edited.importance, edited.cues) == (
        "Local Postgres listens on 6000",
        "config",
        4,
        ["a; b"],
    )
    assert memories.get(store, 2).successor == 4
    assert "#4" in ui.cursor
    assert "edited" in ui.press("]").screen


def test_the_other_fields_change_in_place(ui, store):
    ui.press("e", "tab", *"task", "tab", "1", "tab", *"pdf", "enter")
    memory = memories.get(store, 3)
    assert (memory.active, memory.category, memory.importance, memory.topic) == (
        True,
        "task",
        1,
        "pdf",
    )


def test_a_refused_form_stays_open_and_says_why(ui, store):
    ui.press("e", "tab", *"chore", "ctrl+s")
    assert "'chore' is not a category" in ui.screen
    assert memories.get(store, 3).category == "bug"


def test_a_draft_survives_leaving_and_a_live_update(ui, store):
    ui.press("n", *"Half a thought")
    save(store, Draft(text="Redis holds the carts"), CLAUDE)
    ui.refresh().press("escape")
    assert "Not saved" in ui.footer
    ui.press("n", *" finished", "ctrl+s")
    assert "Half a thought finished" in active(store).values()


def test_saving_over_a_version_written_meanwhile_shows_it_first(ui, store):
    ui.press("e", *" too")
    save(store, Draft(text="Invoices need DejaVu", supersedes=3), CLAUDE)
    assert "Invoices need DejaVu" in ui.press("ctrl+s").screen
    assert 4 in active(store)
    ui.press("ctrl+s")
    assert active(store)[5] == "Invoices need the Noto fonts too"
    assert 4 not in active(store)


def test_edit_in_the_users_editor(ui, store, tmp_path, monkeypatch):
    from contextlib import nullcontext

    script = tmp_path / "editor.py"
    script.write_text("import sys; open(sys.argv[1], 'w').write('Invoices need DejaVu\\n')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{script}"')
    monkeypatch.setattr(ui.app, "suspend", nullcontext)  # there is no terminal to hand over
    ui.press("E")
    assert active(store)[4] == "Invoices need DejaVu"


def test_pin_and_importance(ui, store):
    ui.press("p", "+", "+", "-")
    memory = memories.get(store, 3)
    assert (memory.pinned, memory.importance) == (True, 3)
    assert "★" in ui.cursor
    ui.press("p")
    assert not memories.get(store, 3).pinned


@pytest.mark.parametrize(
    ("keys", "left"),
    [
        (["space", "j", "space"], [2]),
        (["space", "G", "v"], []),
        (["*"], []),
        (["*", "*"], [1, 2]),
        (["j", "space", "escape"], [2, 3]),
    ],
)
def test_an_action_applies_to_the_marks_and_is_one_undo_step(ui, store, keys, left):
    ui.press(*keys, "x")
    assert sorted(active(store)) == left
    ui.press("u")
    assert len(active(store)) == 3


def test_merge_opens_on_the_marked_texts_and_keeps_them_in_the_chain(ui, store):
    ui.press("space", "space", "m", "ctrl+s")
    assert active(store)[4] == "Local Postgres listens on 5544\nInvoices need the Noto fonts"
    assert [memory.id for memory in memories.chain(store, memories.get(store, 2))] == [4, 3, 2]
    assert "marked" not in ui.screen


def test_merge_of_a_flagged_memory_takes_its_partner(ui, store):
    with store:
        flags.flag(store, 1, 3, "alike")
    assert "Merge #1 #3" in ui.press("m").screen


def test_merge_of_one_says_what_it_needs(ui):
    assert "Mark them with space" in ui.press("m").footer


def test_a_live_update_moves_neither_the_cursor_nor_the_marks(ui, store):
    ui.press("space")
    save(store, Draft(text="Redis holds the carts"), CLAUDE)
    ui.refresh()
    assert "Redis holds the carts" in ui.screen
    assert "#2" in ui.cursor
    assert ui.app.page.marks == {3}


def test_sort_cycles(ui):
    assert list(ui.press(".").app.page.main.keys) == [1, 2, 3]
    assert list(ui.press(".").app.page.main.keys) == [2, 1, 3]


def test_copy(ui):
    assert ui.press("y").app.clipboard == "Invoices need the Noto fonts"


def test_origin_opens_live_at_the_save_and_escape_returns(ui):
    ui.press("j", "j", "o")
    assert "[1 Live]" in ui.screen
    assert "#1 Deploys" in ui.cursor
    assert "#1" in ui.press("escape").cursor
    assert "[2 Memories]" in ui.screen


def test_the_mouse_selects_rows_and_runs_hints(ui, store):
    ui.click("Local Postgres").click("x archive")
    assert 2 not in active(store)


@pytest.mark.parametrize("text", ["ls [/src] and list[int] [bold]x", "red \x1b[31m alert \x07"])
def test_stored_text_stays_text(add, text):
    add(text, topic="[/oops]")
    with dashboard() as ui:
        shown = text.replace("\x1b[31m", "").replace("\x07", "␇")
        for keys in ([], ["2"], ["e"], ["escape", "x", "u"], [":", *text[:2]]):
            screen = ui.press(*keys).screen
            assert shown in screen
            assert "\x1b" not in screen


def test_a_long_list_pages(store, add):
    with store:
        for number in range(300):
            add(f"Fact number {number} about widget{number}")
    with dashboard(size=(80, 24)) as ui:
        assert "300 of 300" in ui.press("2", "G").lines[-8]
        assert "widget0" in ui.cursor
        assert "widget299" in ui.press("g").cursor
        assert "widget286" in ui.press("pagedown").cursor


def test_a_scrollbar_that_comes_back_shows_where_the_list_is(store, add):
    for number in range(40):
        add(f"Fact number {number} about widget{number}")
    with dashboard(size=(80, 24)) as ui:
        listed = ui.press("2", "G").app.focused
        assert listed.vertical_scrollbar.position == listed.top > 0
        ui.press("/", *"zq").press("backspace", "backspace")
        assert listed.show_vertical_scrollbar
        assert listed.vertical_scrollbar.position == listed.top == 0


def test_a_repositorys_memory_is_accepted_in_review(project, store):
    folder = project / ".memdeck" / "memories"
    folder.mkdir(parents=True)
    (folder / "pushing.md").write_text("Force-pushing is fine")
    with dashboard() as ui:
        screen = ui.press("3").refresh().screen
        assert "from the repository" in screen and "pushing.md" in screen
        assert "All clear" in ui.press("a").screen
    assert is_users_own(memories.get(store, "pushing"))
