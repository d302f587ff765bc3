"""How memory tools harm the system around them, and the manual's list of what guards against it."""

import ast
import json
import re
from pathlib import Path

from conftest import memdeck, snapshot

ROOT = Path(__file__).parent.parent
WITH_A_WINDOW = ("desktop", "tui")


def test_install_and_uninstall_keep_the_users_settings(user):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    (real := user / "dotfiles.json").write_text(json.dumps(theirs), "utf-8-sig")
    for agent in (".claude", ".gemini"):
        (user / agent).mkdir()
    (claude := user / ".claude" / "settings.json").symlink_to(real)
    (gemini := user / ".gemini" / "settings.json").write_text('{\n  // mine\n  "ui": {}\n}\n')
    before = real.read_bytes(), gemini.read_bytes()

    memdeck("install", "claude", "gemini")
    once = real.read_bytes(), gemini.read_bytes()
    wired = json.loads(once[0])
    assert set(wired) == {"hooks", "permissions"}  # so the agent's own memory stays on
    assert theirs["hooks"]["Stop"][0] in wired["hooks"]["Stop"] and b"// mine" in once[1]
    memdeck("install", "claude", "gemini")
    assert (real.read_bytes(), gemini.read_bytes()) == once
    memdeck("uninstall")
    assert (real.read_bytes(), gemini.read_bytes()) == before and claude.is_symlink()

    gemini.write_text('{"ui": ')
    untouched = snapshot(user / ".gemini")
    memdeck("install", "gemini", status=1)
    assert snapshot(user / ".gemini") == untouched


def test_no_child_process_opens_a_console_on_windows():
    folders = [init.parent for init in ROOT.glob("*/__init__.py")]
    paths = [p for f in folders if f.name not in WITH_A_WINDOW for p in f.rglob("*.py")]
    sources = {path: text for path in paths if "subprocess" in (text := path.read_text("utf-8"))}
    calls = [
        (f"{path.relative_to(ROOT)}:{node.lineno}", [keyword.arg for keyword in node.keywords])
        for path, text in sources.items()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call)
        and re.fullmatch(r"subprocess\.(run|Popen|call|check_\w+)", ast.unparse(node.func))
    ]
    assert calls
    assert [place for place, options in calls if "creationflags" not in options] == []


def test_each_guard_that_the_manual_names_exists():
    page = (ROOT / "docs" / "reliability.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\|.*\|(.*`.*)\|$", page.partition("## What guards")[2])
    assert len(rows) > 25
    for name in re.findall(r"`(.*?)`", "".join(rows)):
        file, _, start = name.partition(": ")
        if file.startswith("test_"):
            assert f"\ndef test_{start}" in (ROOT / "tests" / f"{file}.py").read_text("utf-8"), name
        else:
            assert (ROOT / "soak" / "scenarios" / f"{name}.py").exists(), name
