"""The hook, the server and the command agree on the project, wherever they are started."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import mcp_client
from lab import Lab, Site
from process import require


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    shop, other, library = (_repository(site, name) for name in ("a/api", "b/api", "library"))
    _git(site, shop, "submodule", "add", library, "library")
    _git(site, shop, "worktree", "add", feature := site.home / "feature")
    (link := site.home / "link").symlink_to(shop)
    for folder in (shop / "src", shop / "pinned" / "src"):
        folder.mkdir(parents=True)
    (shop / "pinned" / ".memdeck-root").touch()
    known: dict[str, list[str]] = {}

    def visit(place: Path, project: str) -> None:
        """Save one fact by the server. Each front must then know that project's, and no other."""
        site.project = place
        with mcp_client.connect(site, site.installed.server) as client:
            client.call("remember", text=(fact := site.fact()))
            listed = client.call("list")[1]
        known.setdefault(project, []).append(fact)
        started = site.hook(site.payload("SessionStart", fact, source="startup"))
        for told in (listed, started, site.memdeck("list")):
            found = [fact for facts in known.values() for fact in facts if fact in told]
            require(found == known[project], f"in {place}: {told}")

    for place in (feature, shop, shop / "src", link):
        visit(place, "shop")
    visit(shop / "library", "submodule")
    visit(shop / "pinned" / "src", "pinned")
    visit(shop / "pinned", "pinned")
    visit(other, "namesake")
    _git(site, shop, "worktree", "remove", "--force", feature)
    visit(shop.rename(site.home / "moved"), "shop")
    yield "A root, subfolder, link, worktree and moved repository are one project."
    yield "A submodule, a pinned folder and a namesake are each their own."

    site.project = site.home
    require(not site.hook(site.payload("SessionStart")), "HOME was given memories")
    require(json.loads(site.memdeck("list", "--json")) == [], "HOME has memories")
    require("not a project" in site.add(), "a save in HOME was not refused")
    require(len([*site.data.glob("projects/*")]) == len(known), "HOME has a store")
    yield "HOME is no project."


def _repository(site: Site, name: str) -> Path:
    _git(site, site.home, "init", name)
    _git(site, site.home / name, "commit", "--allow-empty", "-m", f"Start {name}")
    return site.home / name


def _git(site: Site, folder: Path, *arguments: str | Path) -> None:
    settings = ("user.name=Test", "user.email=test@example.com", "protocol.file.allow=always")
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    subprocess.run(command, cwd=folder, env=site.environment, check=True, capture_output=True)
