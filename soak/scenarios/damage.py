"""Pages are overwritten at random, or the file is cut short; agents go on; then it is repaired."""

import shutil
from collections.abc import Iterator

from audit import audit, column
from lab import Lab, Site
from process import require

_PAGE = 4096


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    site.fill(lab.count(1000, 30))
    site.succeed(site.job)
    backed_up = len(site.memories)
    site.fill(lab.count(200, 10))
    every, folder, sound = list(site.memories), site.database.parent, site.home / "sound"
    shutil.copytree(folder, sound)
    rounds, lost = lab.count(40, 1), 0
    for number in range(rounds):
        shutil.rmtree(folder)
        shutil.copytree(sound, folder)
        site.events.clear()
        _spoil(site, number)
        for event in ("SessionStart", "UserPromptSubmit", "Stop"):
            reply = site.hook(site.payload(event, prompt=every[0]))
            require("damaged" not in reply or "doctor --repair" in reply, reply)
        site.observe()
        told = site.memdeck("doctor", "--repair")
        held = set(column(site.database, "SELECT text FROM memories"))
        require(held <= set(every), "a memory was garbled")
        missing = len(every) - len(held)
        require(not missing or "Lost: nothing" not in told, f"{missing} were lost, but: {told}")
        require("sound" in told or [*folder.glob("damaged/*.db")], "the file was not kept")
        site.memories, lost = every[:backed_up], lost + missing
        audit(site)
    newer = (len(every) - backed_up) * rounds
    yield (
        f"{rounds} damaged stores were repaired, each with all {backed_up:,} memories of its"
        f" backup. Of {newer:,} newer ones, {newer - lost:,} were salvaged."
    )


def _spoil(site: Site, number: int) -> None:
    chance, content = site.chance, bytearray(site.database.read_bytes())
    pages = range(len(content) // _PAGE)
    hit = ([0], chance.sample(pages, 1), chance.sample(pages, len(pages) // 10), [])[number % 4]
    for page in hit:
        junk = chance.choice((bytes(_PAGE), chance.randbytes(_PAGE)))
        content[page * _PAGE : (page + 1) * _PAGE] = junk
    site.database.write_bytes(content if hit else content[: chance.randrange(len(content))])
