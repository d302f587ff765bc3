"""Settings, themes and keys, as the dashboard changes and follows them."""

import pytest

from memdeck.store.errors import MemdeckError
from memdeck.store.memory import memories
from memdeck.store.project.settings import KEYS, read
from memdeck.tui.app import Dashboard
from memdeck.views.core import keymap
from memdeck.views.insights import model as insights
from memdeck.views.settings import model as settings
from memdeck.views.status import Check
from support.fronts.dashboard import dashboard
from support.helpers import fire, observations


@pytest.fixture
def ui(add):
    add("Deploys go through ship.sh")
    with dashboard() as driver:
        yield driver


def setting(ui, name, *then):
    return ui.press(",").paste(name, "enter", *then)


def test_every_setting_is_listed(ui):
    assert [row.value for row in ui.press(",").app.shell.dialog.choices] == list(KEYS)


def test_a_choice_is_set_for_the_project_or_the_user_and_unset(ui, store, home):
    setting(ui, "announce", *"batch", "enter")
    setting(ui, "announce", *"off every", "enter")
    assert (read(store.folder), read(str(home))) == ({"announce": "batch"}, {"announce": "off"})
    assert "announce is now batch (project)" in ui.footer
    assert "announce is now off (user)" in setting(ui, "announce", *"unset", "enter").footer


def test_a_number_is_checked_as_the_command_checks_it(ui, store, home, cli):
    setting(ui, "llm.timeout", *"1,500", "tab", "0", "enter")
    assert cli("config", "llm.timeout", "0", status=1).err.splitlines()[-1] in ui.screen
    assert read(str(home)) == {}
    ui.press("backspace", "9", "enter")
    assert (read(str(home)), read(store.folder)) == ({"llm.timeout": 1500}, {"llm.timeout": 9})
    setting(ui, "llm.timeout", "tab", "backspace", "enter")
    assert read(store.folder) == {}


def test_a_list_is_added_to_and_an_exclusion_is_taken_back_from_within(ui, project, home):
    setting(ui, "exclude", "enter").paste(str(project), "enter")
    assert read(str(home)) == {"exclude": [str(project)]}
    assert "excluded" in ui.screen
    setting(ui, "exclude", *"remove", "enter")
    assert read(str(home)) == {"exclude": []}
    assert "ship.sh" in ui.screen


def test_a_back_end_needs_consent(ui, store):
    setting(ui, "llm.backend", *"codex", "enter", "escape")
    assert read(store.folder) == {}
    setting(ui, "llm.backend", *"codex", "enter", "enter")
    assert read(store.folder) == {"llm.backend": "codex"}


def test_a_browser_changes_nothing_that_names_a_program_an_endpoint_or_a_download(ui, monkeypatch):
    monkeypatch.setattr(Dashboard, "is_web", True)
    for name in ("llm.backend", "llm.model", "llm.base_url", "meaning", "meaning_folder"):
        assert f"{name} is not changed from a browser" in setting(ui, name).footer
        assert ui.app.shell.dialog is None
    assert "mode is now writing" in setting(ui, "mode", *"writing", "enter").footer
    with pytest.raises(MemdeckError):
        settings.refuse_in_browser("a setting that is added later")


@pytest.mark.parametrize("is_web", [False, True])
def test_a_browser_is_offered_no_key_that_it_refuses(project, monkeypatch, is_web):
    monkeypatch.setattr(Dashboard, "is_web", is_web)
    with dashboard(size=(140, 40)) as ui:
        seen = ui.screen + ui.act("show_insights").screen
        fire("UserPromptSubmit", prompt="Show the cards")
        seen += ui.act("show_live").screen
        mended = [
            Check(name=name, state="fail", detail="", remedy="") for name in ("model", "backlog")
        ]
        seen += "".join(insights.check_detail(check).plain for check in mended)
    offers = ["M chooses one", "preview the wiring", "with none", "watch the demo"]
    offers += ["R      learn", "c      consolidate", "enter  choose a model", "enter  consolidate"]
    assert [offer for offer in offers if offer in seen] == ([] if is_web else offers)
    assert "write a memory" in seen


def test_a_theme_is_tried_out_and_remembered(ui):
    assert set(KEYS["theme"].choices) <= set(ui.app.available_themes)
    assert ui.press("T", "down").app.theme == "light"
    assert ui.press("escape").app.theme == "dark"
    ui.press("T", *"latte", "enter")
    assert Dashboard(".").theme == "catppuccin-latte"


def test_without_colour_the_focus_and_a_change_still_show(add, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    add("The burst size is 10 requests")
    add("The burst size is 20 requests")
    with dashboard(size=(130, 30)) as ui:
        assert ui.press("2").lines[2].startswith("┏")
        assert "[-10-] {+20+}" in ui.screen
        assert ui.press("tab").lines[2].startswith("╭")


def test_chosen_keys_act_and_are_named_everywhere(ui, store, configure):
    configure(
        '[keys]\narchive = "d"\nundo = ["Ctrl+Z", "b"]\nmark = "Q"\n'
        'show_memories = "f2"\nnew = ""\nhelp = "? f3"'
    )
    assert "f2 Memories" in ui.refresh().press("f2").lines[0]
    assert "d archive" in ui.footer and " new" not in ui.footer
    assert "does nothing" in ui.press("space").footer
    assert "Mark them with Q." in ui.press("m").footer
    assert "ctrl+z to undo" in ui.press("d").footer
    assert not memories.get(store, 1).active
    assert ":new   write one" in ui.screen
    assert ui.press(":", *"new", "enter").app.shell.dialog.title == "New memory"
    ui.press("escape")
    assert "F3 help" in ui.press("/").footer
    assert "ctrl+z b" in ui.press("f3", *"undo").screen


def test_a_faulty_table_is_named_and_stops_neither_keys_nor_hooks(ui, store, configure):
    configure('[keys]\narchive = "p"')
    assert "p is the key of pin" in ui.refresh().lines[1]
    ui.press("2", "p")
    assert memories.get(store, 1).pinned
    fire("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response="")
    assert observations(store)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('archiv = "d"', "Did you mean archive?"),
        ('archive = "hyper+x"', "there is no key 'hyper+x'"),
        ('archive = "ctrl+m"', "sends it as enter"),
        ('archive = "ctrl+q"', "always quits"),
        ("archive = true", "cannot be True"),
        ('archive = "d"\npin = "d"', "d is the key of pin"),
        ('archive = "d"\nArchive = "b"', "set twice"),
        ("help = []", "needs a key"),
    ],
)
def test_a_refusal_names_its_cause(configure, cli, project, lines, cause):
    configure(f"[keys]\n{lines}")
    assert cause in cli("config", "keys", status=1).err


def test_keys_are_read_as_people_write_them(configure):
    configure(
        b'\xef\xbb\xbf[Keys]\r\nArchive = "p"\r\npin = "X x"\r\nrestore = "Shift-R Del"\r\nzoom = 0'
    )
    bound = keymap.chosen()
    assert [bound[name] for name in ("archive", "pin", "restore", "zoom")] == [
        ("p",),
        ("X", "x"),
        ("R", "delete"),
        ("0",),
    ]


def test_the_command_changes_a_key_and_never_writes_a_clash(project, cli, configure):
    path = configure("# mine\n")
    assert "the key of pin" in cli("config", "keys.archive", "p", status=1).err
    assert path.read_text() == "# mine\n"
    cli("config", "keys.archive", "d", "delete")
    cli("config", "keys.pin", "x")
    assert "the key of archive" in cli("config", "keys.archive", "--unset", status=1).err
    assert cli("config", "keys.pin", "--unset", "--json").data == {"keys.pin": ["p"]}
    assert (keymap.chosen()["archive"], keymap.chosen()["pin"]) == (("d", "delete"), ("p",))


@pytest.mark.parametrize("key", "8bBJKNOR@#%")
def test_a_key_that_the_user_bound_before_an_action_had_it_stays_theirs(home, key):
    home.mkdir(parents=True)
    (home / "config.toml").write_text(f'[keys]\nzoom = "{key}"\n')
    assert [name for name, keys in keymap.chosen().items() if key in keys] == ["zoom"]
