"""The real dashboard in a real terminal, beside the real Claude Code."""

import os
import shlex
import shutil
import subprocess
import time

import pytest
from conftest import MEMDECK, ask, memdeck


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

    def start(self, *arguments):
        self.tmux("new", "-d", "-x", "110", "-y", "30", shlex.join([*MEMDECK, *arguments]))

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def shows(self, *texts):
        for _ in range(600):
            screen = self.tmux("capture-pane", "-p")
            if all(text in screen for text in texts):
                return screen
            time.sleep(0.1)
        pytest.fail(f"{texts} never appeared in:\n{screen}")

    def closes(self):
        for _ in range(300):
            if not self.tmux("list-sessions"):
                return
            time.sleep(0.1)
        pytest.fail("the dashboard did not exit")


@pytest.fixture
def terminal(project, tmp_path_factory):
    if not shutil.which("tmux"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("tmux is not installed")
    opened = Terminal(str(tmp_path_factory.mktemp("t") / "s"))
    yield opened
    opened.tmux("kill-server")


def test_a_session_is_watched_and_its_memory_corrected_with_keys(terminal, user, project):
    from real_agents import ClaudeCode

    claude = ClaudeCode(user, project)
    memdeck("install", "claude")
    terminal.start()
    terminal.shows("Waiting for a session in shop")
    fact = {"text": "Staging is reset every Sunday", "cues": ["my test data is gone"]}
    claude.run(
        "look around and remember",
        {"tool": "Bash", "input": {"command": "echo hello"}},
        {"tool": "mcp__memdeck__remember", "input": fact},
    )
    terminal.shows("▸ inject", "look around and remember", "✓ echo hello", "+ #1 Staging is reset")

    terminal.keys("2", "/", "sunday", "Enter", "e", *["BSpace"] * 6, "Sunday night", "C-s")
    terminal.shows("Saved #2 (replaces #1)")
    terminal.keys("x")
    terminal.shows("Archived #2")
    assert ask("list") == []
    terminal.keys("/", " is:archived", "Enter", "X")
    terminal.shows("Restored #2")
    assert [row["text"] for row in ask("list")] == ["Staging is reset every Sunday night"]
    terminal.keys("q")
    terminal.closes()


def test_the_demo_plays_through_the_hooks_and_leaves_nothing(terminal, user, tmp_path, monkeypatch):
    scratch = tmp_path / "temporary"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    terminal.start("demo")
    terminal.shows("shop (demo)", "Rate limit the checkout API", "▸ recall")
    assert list(scratch.iterdir())
    terminal.keys("q")
    terminal.closes()
    assert not list(scratch.iterdir())
    assert [path.name for path in user.iterdir()] == ["shop"]
