"""Many sessions at once, some of whose agents are killed, leave no process and no second job."""

import json
import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from audit import audit, column
from lab import Lab, Site, descendants
from process import require

_GRACE = 10  # seconds after the last job
_AGENT = """
import json, subprocess, sys
hook, server, payloads = json.load(sys.stdin)
pipe = subprocess.PIPE
mcp = subprocess.Popen(server, stdin=pipe, stdout=pipe, text=True)
hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
hello["clientInfo"] = {"name": "agent", "version": "1"}
request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
print(json.dumps(request), file=mcp.stdin, flush=True)
assert "result" in json.loads(mcp.stdout.readline())
for payload in payloads:
    subprocess.run(hook, input=payload, stdout=pipe, text=True, check=True)
    print(flush=True)
mcp.communicate()
"""


def run(lab: Lab) -> Iterator[str]:
    site = lab.site()
    site.add()
    del site.environment["MEMDECK_JOB"]
    count, most = lab.count(50, 3), 0
    with ThreadPoolExecutor(10) as pool:
        running = [pool.submit(_session, site, number) for number in range(count)]
        while not all(session.done() for session in running):
            most = max(most, _holders(site))
            time.sleep(0.02)
    killed = sum(session.result() for session in running)
    quiet_since = time.monotonic()
    while left := _processes():
        if any("consolidate.job" in command for command in left):
            quiet_since = time.monotonic()
        require(time.monotonic() - quiet_since < _GRACE, f"still running: {left}")
        most = max(most, _holders(site))
        time.sleep(0.02)
    require(most <= 1, f"{most} jobs worked on the store at once")
    yield audit(site)
    require(not column(site.database, "SELECT id FROM tasks"), "work was left in the queue")
    yield (
        f"{count} sessions with an MCP server each, 10 at once, {killed} agents killed: never two"
        " jobs at work, and no process left, so no socket either."
    )


def _session(site: Site, number: int) -> bool:
    """Whether its agent was killed. That leaves its server, and maybe a hook, without a parent."""
    name, commands = f"s{number}", [f"echo {site.fact()}" for _ in range(4)]
    payloads = [site.tool_call(command, name) for command in commands]
    payloads += (site.payload(event, name) for event in ("Stop", "PreCompact", "SessionEnd"))
    payloads.insert(0, site.payload("SessionStart", name, source="startup"))
    payloads.insert(1, site.payload("UserPromptSubmit", name, prompt=site.fact()))
    given = json.dumps([site.installed.hook, site.installed.server, payloads])
    is_killed = number % 3 == 0
    played = site.chance.randrange(1, len(payloads) - 1) if is_killed else len(payloads)
    with site.start([site.installed.python, "-I", "-c", _AGENT], given) as agent:
        assert agent.stdout
        require(all(agent.stdout.readline() for _ in range(played)), "a hook or a server failed")
        if is_killed:
            os.kill(agent.pid, signal.SIGKILL)
    site.events += commands[: max(0, played - 2)]
    return is_killed


def _holders(site: Site) -> int:
    """How many processes hold the job's lock for writing."""
    with suppress(FileNotFoundError):
        inode = f":{site.database.with_name('job.lock').stat().st_ino} "
        locks = Path("/proc/locks").read_text().splitlines()
        return len({line.split()[4] for line in locks if inode in line and "WRITE" in line})
    return 0


def _processes() -> list[str]:
    """The command lines of the orphans, which this process adopts."""
    found = []
    for pid in descendants():
        with suppress(OSError):
            found.append(Path(f"/proc/{pid}/cmdline").read_text())
    return [command for command in found if command]
