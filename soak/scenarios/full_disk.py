"""The home is a small tmpfs, which is filled until less and less is left, and then nothing."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from audit import audit, once_each
from lab import Lab, Site, UnavailableError
from process import require

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    _mount(site.data)
    site.fill(lab.count(300, 5))
    said = site.converse("s1", 10)
    site.memdeck("history", "index")
    site.succeed(site.job)
    refusals = 0
    levels = [0, 40] if lab.quick else [0, 4, 8, 16, 28, 32, 36, 40, 48, 64, 96, 128, 256, 0]
    for kilobytes in levels:
        _leave(site, kilobytes)
        for _ in range(lab.count(5, 2)):
            site.observe()
        if refusal := site.add():
            require("space" in refusal, refusal)
            refusals += 1
        asked = site.payload("UserPromptSubmit", f"r{kilobytes}{refusals}", prompt=site.memories[0])
        require(site.memories[0] in site.hook(asked), f"no recall with {kilobytes} KB left")
        require(site.memories[0] in site.memdeck("list", "--limit", "999"), "it cannot be read")
        site.hook(site.payload("SessionEnd"))
        said += site.converse("s1", 10)
        site.succeed(site.job)
        site.attempt([site.installed.memdeck, "history", "index"])
    require(refusals, "the disk was never full")
    (site.data / "filler").unlink()
    require(not site.add(), "it did not recover")
    site.memdeck("history", "index")
    site.memdeck("history", "export", exported := site.home / "history.jsonl")
    kept = exported.read_text()
    once_each(said, [text for text in said for _ in range(kept.count(text))], "messages")
    yield f"{len(levels)} levels of free space, {refusals} saves refused: {audit(site)}"


def _mount(folder: Path) -> None:
    """In a namespace that only this scenario's processes see."""
    folder.mkdir(parents=True)
    libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
    if libc.unshare(_NEW_USERS | _NEW_MOUNTS):
        raise UnavailableError("User namespaces are turned off.")
    own = {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}
    with suppress(PermissionError):
        for name, content in own.items():
            Path("/proc/self", name).write_text(content)
    if libc.mount(b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=32m"):
        raise UnavailableError("A tmpfs cannot be mounted.")


def _leave(site: Site, kilobytes: int) -> None:
    with open(site.data / "filler", "ab", buffering=0) as filler:
        with suppress(OSError):
            while True:
                filler.write(bytes(1 << 16))
        filler.truncate(os.fstat(filler.fileno()).st_size - kilobytes * 1024)
