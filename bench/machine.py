"""What the figures were measured on."""

import os
import platform
import re
from pathlib import Path

import apsw

from install import CHECKOUT, output


def describe() -> dict[str, str]:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = models[0] if models else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return {
        "Commit": output("git", "-C", CHECKOUT, "describe", "--always", "--dirty").strip(),
        "Hardware": f"{processor}, {os.cpu_count()} cores, {memory:.0f} GB",
        "System": f"{platform.system()} {platform.release()}, load {os.getloadavg()[0]:.1f}",
        "Python": f"{platform.python_implementation()} {platform.python_version()}",
        "SQLite": f"{apsw.sqlite_lib_version()} (apsw {apsw.apsw_version()})",
    }
