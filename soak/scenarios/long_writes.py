"""Hooks and `remember` go on while a large import, and then a large archiving, writes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import mcp_client
from audit import audit
from lab import Lab


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    site.fill(1)
    facts = [site.fact() for _ in range(lab.count(100_000, 300))]
    ids = [str(number) for number in range(1, lab.count(10_000, 100) + 1)]
    with mcp_client.connect(site, site.installed.server) as client:
        for arguments in (["import", str(site.write_memories(facts))], ["archive", *ids]):
            spooled = 0
            with ThreadPoolExecutor(1) as pool:
                command = pool.submit(site.memdeck, *arguments)
                while not command.done():
                    site.observe()
                    answer = client.call("remember", text=(fact := site.fact()))[1]
                    site.memories.append(fact)
                    spooled += answer.startswith("kept")
            command.result()
            yield f"During the {arguments[0]}, {spooled} of the agent's saves waited in the spool."
    site.memories += facts
    yield audit(site)
