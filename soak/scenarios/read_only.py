"""As a user who is not root: first the store's file cannot be written, then nothing in the home."""

import os
from collections.abc import Iterator

from audit import audit
from lab import Lab, UnavailableError, program
from process import require


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    if not os.getuid():  # for whom permissions mean nothing
        site.launcher = [program("unshare"), "--map-user=1000", "--map-group=1000"]
        if site.attempt([program("true")])[0]:
            raise UnavailableError("User namespaces are turned off.")
    site.fill(lab.count(300, 5))
    for number, paths in enumerate(([site.database], [site.data, *site.data.rglob("*")])):
        modes = {path: path.stat().st_mode for path in paths if path.exists()}
        before = site.database.read_bytes()
        for path, mode in modes.items():
            path.chmod(mode & 0o555)
        try:
            session = f"s{number}"
            require("error" in site.hook(site.payload("SessionStart", session)), "nobody was told")
            for _ in range(lab.count(20, 2)):
                site.observe(session)
            asked = site.payload("UserPromptSubmit", f"r{number}", prompt=site.memories[0])
            require(site.memories[0] in site.hook(asked), "there was no recall")
            for event in ("PreCompact", "Stop", "SessionEnd"):
                site.hook(site.payload(event, session))
            require("permissions" in site.add(), "a save was not refused with its cause")
            require(site.memories[0] in site.memdeck("list", "--limit", "999"), "it is unreadable")
            status, told = site.attempt([site.installed.memdeck, "doctor", "--repair"])
            require(status == 1 and "permissions" in told, told)
            require(site.database.read_bytes() == before, "the store was changed")
        finally:
            for path, mode in modes.items():
                path.chmod(mode)
        require(not (refusal := site.add()), f"it did not recover: {refusal}")
    yield audit(site)
