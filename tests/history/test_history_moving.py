"""Imported sessions find their repository, wherever its clone lies."""

import json
import shutil

import pytest

from memdeck.store.project.remotes import normal_form
from support.cases.history_cases import past as past
from support.helpers import ask, git, memdeck


def clone(folder, remote):
    (folder / "web").mkdir(parents=True)
    git(folder, "init")
    git(folder, "remote", "add", "origin", remote)
    return folder.resolve()


def sessions_in(folder):
    return memdeck("history", "search", "gateway", cwd=folder).stdout.count("gateway-session")


@pytest.fixture
def exported(past, home, tmp_path):
    """The export of a machine of which nothing else is left."""
    old = clone(tmp_path / "srv" / "api", "https://ann:zqplum@Git.example/Acme/api.git")
    session = past("gateway-session", old / "web").user("Fix the gateway").edit("gate.py")
    memdeck("history", "export", path := tmp_path / "history.jsonl")
    assert "zqplum" not in path.read_text()
    session.path.unlink(), shutil.rmtree(old), shutil.rmtree(home)
    return path


@pytest.mark.parametrize("known_by", ["the current folder", "its store"])
def test_a_clone_at_another_path_gets_its_sessions(exported, user, known_by):
    new = clone(user / "code" / "backend", "git@git.example:acme/api")
    if known_by == "its store":
        memdeck("add", "Deploys go out on Fridays", cwd=new)
    memdeck("history", "import", exported, cwd=user if known_by == "its store" else new)
    assert sessions_in(new) == 1
    assert "gateway-session" in memdeck("history", "blame", "web/gate.py", cwd=new).stdout


def test_a_project_named_with_a_tilde_gets_its_sessions(exported, user):
    new = clone(user / "code" / "backend", "git@git.example:acme/api")
    memdeck("history", "import", exported, "--project=~/code/backend", cwd=user)
    assert sessions_in(new) == 1


def test_a_second_import_moves_what_the_first_could_not_place(exported, user, tmp_path):
    assert "folders that are not here" in memdeck("history", "import", exported).stderr
    new = clone(user / "backend", "ssh://git@git.example:2222/acme/api.git")
    assert [ask("history", "import", exported, cwd=new)["sessions"] for _ in "12"] == [1, 0]
    assert sessions_in(new) == 1
    fork = clone(user / "fork", "git@git.example:ann/api")
    memdeck("history", "import", exported, "--move", tmp_path.resolve() / "srv" / "api", fork)
    assert ask("history", "import", exported, cwd=new)["sessions"] == 0
    assert (sessions_in(new), sessions_in(fork)) == (0, 1)


def test_an_export_without_remotes_is_moved_when_told(exported, user, tmp_path):
    records = map(json.loads, exported.read_text().splitlines())
    first = ({k: v for k, v in record.items() if k not in ("top", "remotes")} for record in records)
    exported.write_text("".join(json.dumps(record) + "\n" for record in first))
    new = clone(user / "backend", "git@git.example:acme/api")
    memdeck("history", "import", exported, cwd=new)
    assert sessions_in(new) == 0
    memdeck("history", "import", exported, "--move", tmp_path.resolve() / "srv" / "api", new)
    assert sessions_in(new) == 1


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("git@github.com:Acme/api.git", "github.com/acme/api"),
        ("github.com:/acme/api", "github.com/acme/api"),
        ("https://ann:p@ss@www.github.com/acme/api.git/", "github.com/acme/api"),
        ("git+ssh://git@ssh.github.com:443/acme/api", "github.com/acme/api"),
        ("git@ssh.dev.azure.com:v3/acme/shop/api", "dev.azure.com/acme/shop/api"),
        ("https://acme@dev.azure.com/acme/shop/_git/api", "dev.azure.com/acme/shop/api"),
        ("https://git.example/scm/shop/api.git", "git.example/shop/api"),
        ("/srv/api.git", ""),
        ("file:///srv/api.git", ""),
        ("C:\\repos\\api", ""),
    ],
)
def test_the_normal_form_of_a_remote(url, normal):
    assert normal_form(url) == normal
