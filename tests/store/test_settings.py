"""Settings are read as people write them, and an exclusion fails closed."""

import json
import os

import pytest

from memdeck.server.serve import call
from memdeck.store.db.connection import Store
from memdeck.store.memory.journal import Author
from memdeck.store.project.settings import ExcludedError, Settings
from support.helpers import bash, fire, observations, raw_hook, snapshot, tool_call

SAMPLE = '# Mine\nmode = "research"  # for now\nexclude = ["~/clients", "~/café data"]\n'
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart", "Stop", "SessionEnd")


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.strip(),
        SAMPLE.replace("mode", "Mode").replace("research", " RESEARCH "),
    ],
    ids=["plain", "bom", "crlf", "no-final-newline", "case"],
)
def test_a_file_is_read_however_it_was_saved(configure, home, content):
    configure(content)
    for _ in ("parsed", "cached"):
        values = Settings(str(home)).values
        assert (values["mode"], values["exclude"]) == ("research", ["~/clients", "~/café data"])


@pytest.mark.parametrize("content", [None, "", "\ufeff", "# nothing\n"])
def test_a_missing_or_empty_file_gives_the_defaults(project, configure, cli, content):
    if content is not None:
        configure(content)
    defaults = {"capture": "auto", "inject": "on", "mode": "code", "announce": "full"}
    assert cli("config", "--json").data.items() >= {**defaults, "exclude": []}.items()


def test_booleans_and_a_lone_folder_are_understood(configure, home):
    configure('inject = false\ncapture = true\nexclude = "~/clients"')
    settings = Settings(str(home))
    assert (settings["inject"], settings["capture"]) == ("off", "auto")
    assert settings.values["exclude"] == ["~/clients"]


def test_an_edit_counts_at_once_and_a_damaged_cache_is_ignored(configure, home):
    path = configure('mode = "writing"')
    assert Settings(str(home))["mode"] == "writing"
    path.write_text('mode = "research"')
    assert Settings(str(home))["mode"] == "research"
    (home / "config.cache").write_bytes(b"\xff\x00")
    assert Settings(str(home))["mode"] == "research"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('exclude = ["~/clients"', "Unclosed array"),
        ("```toml\n" + SAMPLE + "```", "line 1"),
        (SAMPLE.encode("utf-16"), "utf-8"),
        ('exlude = ["~/clients"]', "no setting 'exlude'"),
        ('mode = "research."', "code, research, writing"),
        ('exclude = ["clients"]', "not a full path"),
        ('exclude = ["$HOME/clients"]', "not a full path"),
        ("exclude = [1]", "not a full path"),
        ('exclude = ["~/clients/*"]', "not one folder"),
        ('exclude = "~/clients, ~/bank"', "not one folder"),
        ('exclude = ["~/a\\u0000"]', "not one folder"),
        ('exclude = ["C:\\temp\\new"]', "exclude holds"),
        ('exclude = ["~/clients"]\nExclude = ["~/bank"]', "twice"),
    ],
)
def test_unreadable_settings_exclude_every_project(project, home, configure, cli, content, cause):
    configure(content)
    assert cause in cli("add", "Use uv", status=1).err
    assert call(str(project), Author(), "list", {})[1]
    start, *others = (fire(event, prompt="Use uv", **bash("ls")) for event in EVENTS)
    assert list(start) == ["systemMessage"]
    assert "settings cannot be read" in start["systemMessage"]
    assert not any(others)
    assert not (home / "projects").exists()


@pytest.mark.parametrize("make", [os.mkdir, lambda path: os.symlink("gone", path)])
def test_settings_that_cannot_be_opened_are_not_taken_for_missing(project, home, cli, make):
    home.mkdir(parents=True)
    make(home / "config.toml")
    assert "every project counts as excluded" in cli("list", status=1).err


def test_a_projects_unreadable_settings_stop_only_that_project(store, user, cli):
    with open(os.path.join(store.make_folder(), "config.toml"), "w") as file:
        file.write("mode = ")
    assert "this project counts as excluded" in cli("list", status=1).err
    (user / "other").mkdir()
    cli("list", "--project", user / "other")


@pytest.mark.parametrize("spelling", ["~/shop", "~/shop/", "~", "~/link", "~/other/../shop"])
def test_in_an_excluded_project_nothing_happens(project, user, configure, cli, spelling):
    cli("add", "The ledger is reconciled nightly", "--importance", 5)
    (user / "link").symlink_to(project)
    projects = configure(f'exclude = ["{spelling}"]').parent / "projects"
    before = snapshot(projects)
    assert not any(fire(event, prompt="ledger reconciled", **bash("ls")) for event in EVENTS)
    assert fire("") == {}
    assert "is excluded" in cli("list", status=1).err
    text, failed = call(str(project), Author(), "remember", {"text": "Use uv"})
    assert failed and "is excluded" in text
    assert snapshot(projects) == before
    assert not (projects.parent / "errors.log").exists()


def test_an_exclusion_covers_whole_names_only(project, configure):
    configure('exclude = ["~/sho", "~/shop-old"]')
    assert Store.at(str(project)).project.name == "shop"


def test_an_excluded_subfolder_stays_out_of_its_projects_record(
    store, project, configure, monkeypatch
):
    vault = project / "vault"
    vault.mkdir()
    configure('exclude = ["~/shop/vault"]')
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    fire("PostToolUse", **bash("cat pay.csv", cwd=str(vault)))
    fire("PostToolUse", **tool_call("Write", {"file_path": str(vault / "a"), "content": "pay"}))
    fire("PostToolUse", **tool_call("Read", {"file_path": "vault/pay.csv"}))
    fire("PostToolUse", **tool_call("Grep", {"pattern": "pay", "path": str(vault)}, "pay: 1"))
    fire("PostToolUse", **tool_call("Glob", {"pattern": "*", "path": "vault"}, "pay.csv"))
    fire("PostToolUse", **bash("ls"))
    assert [entry.text for entry in observations(store)] == ["ls"]
    with pytest.raises(ExcludedError):
        Store.at("~/shop/vault")


def test_a_repository_cannot_bring_settings(project, cli):
    for folder in (project, project / ".memdeck"):
        folder.mkdir(exist_ok=True)
        (folder / "config.toml").write_text('mode = "writing"')
    assert cli("mode").out == "code\n"


def test_a_projects_setting_overrides_the_users_until_it_is_unset(project, user, cli):
    (user / "other").mkdir()
    cli("config", "mode", "writing")
    cli("config", "--local", "mode", "Research")
    assert cli("mode", "--json").data == {"mode": "research"}
    assert cli("mode", "--project", user / "other").out == "writing\n"
    assert cli("config", "--local", "--unset", "mode").out == "writing\n"


def test_unset_with_a_value_does_not_empty_a_list(project, user, cli):
    folders = [str(user / "client"), str(user / "bank")]
    cli("config", "exclude", *folders)
    assert "--remove" in cli("config", "exclude", folders[0], "--unset", status=2).err
    assert cli("config", "exclude", "--json").data == {"exclude": folders}


def test_setting_a_key_keeps_comments_spelling_and_a_link(project, user, home, cli):
    real = user / "dotfiles.toml"
    real.write_text(SAMPLE.replace("mode", "Mode"), encoding="utf-8")
    home.mkdir(parents=True)
    (home / "config.toml").symlink_to(real)
    cli("config", "mode", "writing")
    expected = SAMPLE.replace("mode", "Mode").replace("research", "writing")
    assert real.read_text(encoding="utf-8") == expected


def test_a_bad_value_can_be_corrected_but_bad_syntax_is_left_alone(project, configure, cli):
    configure('mode = "fast"')
    assert cli("config", "mode", "code").out == "code\n"
    path = configure("mode = [")
    cli("config", "mode", "code", status=1)
    assert path.read_text() == "mode = ["


def test_a_refusal_lists_what_is_valid(project, cli):
    assert "capture, extract, inject" in cli("config", "colour", "red", status=1).err
    assert "full, batch, off" in cli("announce", "loud", status=1).err


def test_exclusions_are_added_to_and_can_be_lifted_from_inside(project, cli):
    cli("config", "exclude", "~/clients")
    assert cli("config", "exclude", ".", "--json").data == {"exclude": ["~/clients", str(project)]}
    assert f"--remove {project}" in cli("list", status=1).err
    cli("config", "exclude", "--remove", "~/shop")
    cli("list")
    cli("config", "exclude", "--remove", "~/shop", status=1)
    assert cli("config", "exclude").out == "~/clients\n"


def test_the_home_is_chosen_by_flag_then_by_variable(project, user, cli, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(user / "xdg"))
    monkeypatch.setenv("LOCALAPPDATA", str(user / "xdg"))
    assert cli("paths", "--json").data["home"]["path"] == str(user / "xdg" / "memdeck")
    monkeypatch.setenv("MEMDECK_HOME", "~/chosen")
    assert cli("paths", "--json").data["home"]["path"] == str(user / "chosen")
    event = {"hook_event_name": "Stop", "session_id": "s1", "cwd": str(project)}
    raw_hook(json.dumps(event).encode(), "--home", str(user / "wired"))
    assert [path.relative_to(user).parts[0] for path in user.rglob("memory.db")] == ["wired"]


def test_an_empty_value_excludes_nothing(cli):
    assert "is empty" in cli("config", "exclude", "", status=1).err
    assert cli("config", "exclude", "--json").data == {"exclude": []}
