"""The commands that `install` wires work with a bare PATH, after an upgrade too."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

import mcp_client
from install import install, output
from lab import Lab, Site
from process import require

_OLD, _NEW = "Earlier notes", "Upgraded notes"


def run(lab: Lab) -> Iterator[str]:
    site, folder = lab.site(), lab.folder / "d'Arc 记忆"
    site.installed = install(folder)
    site.environment["PATH"] = os.defpath
    site.memdeck("install", "claude", "gemini")
    _save_and_recall(site, _OLD)
    yield "From a folder with a space, an apostrophe and CJK: wired, saved and recalled."

    source, python = folder / "source", ("--quiet", "--python", site.installed.python)
    _replace(source / "pyproject.toml", r'(?m)^version = ".*"', 'version = "999.0"')
    _replace(source / "recall" / "wording.py", _OLD, _NEW)
    output("uv", "build", "--quiet", "--wheel", "--out-dir", folder / "newer", source)
    output("uv", "pip", "install", *python, *folder.glob("newer/*.whl"))
    _save_and_recall(site, _NEW)
    yield "After an upgrade, the same wiring runs the new code and recalls the old memories."

    output("uv", "pip", "uninstall", *python, "memdeck")
    for agent, hook, _ in _hooks(site):
        with site.start(hook) as process:
            process.communicate()
        require(process.returncode != 2, f"with the package gone, {agent} is blocked")
    status, report = site.attempt([lab.installed.memdeck, "doctor"])
    require(status == 1 and "No module named" in report, report)
    yield "With the package gone, no hook exits 2, and `doctor` fails and says why."


def _save_and_recall(site: Site, wording: str) -> None:
    require(not (refusal := site.add()), refusal)
    server = json.loads((site.home / ".claude.json").read_bytes())["mcpServers"]["memdeck"]
    with mcp_client.connect(site, [server["command"], *server["args"]]) as client:
        client.call("remember", text=(fact := site.fact()))
    site.memories.append(fact)
    for agent, hook, event in _hooks(site):
        for fact in site.memories:
            reply = site.succeed(hook, site.payload(event, site.fact(), prompt=fact))
            require(fact in reply, f"{agent} was told {reply}")
            require(agent != "claude" or wording in reply, f"it is not this version: {reply}")
    site.memdeck("doctor")


def _hooks(site: Site) -> Iterator[tuple[str, list[str], str]]:
    """Each agent's command for a prompt, as its settings have it."""
    for agent, event in (("claude", "UserPromptSubmit"), ("gemini", "BeforeAgent")):
        settings = json.loads((site.home / f".{agent}" / "settings.json").read_bytes())
        [hook] = settings["hooks"][event][0]["hooks"]
        words = [hook["command"], *hook.get("args", ())]
        yield agent, words if "args" in hook else ["/bin/sh", "-c", *words], event


def _replace(path: Path, pattern: str, new: str) -> None:
    text, found = re.subn(pattern, new, path.read_text())
    require(found, f"{path} has no {pattern}")
    path.write_text(text)
