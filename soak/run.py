"""Put the installed wheel through faults and long runs, and say what held.

Each module in scenarios/ is one scenario: its `run(lab)` yields a line for each thing it has
shown, and raises if memdeck fails. Needs Linux, git and uv. Exits 1 if a scenario fails, or else
3 if this machine lacks something that one needs.
"""

import argparse
import importlib
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "bench"), str(HERE.parent / "tests")]

from install import Installation, install  # noqa: E402
from lab import Lab, UnavailableError, adopt_orphans  # noqa: E402

SCENARIOS = sorted(path.stem for path in (HERE / "scenarios").glob("[a-z]*.py"))
FAILED, UNAVAILABLE = 1, 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=SCENARIOS,
        default=SCENARIOS,
        metavar="SCENARIO",
        help=f"any of: {', '.join(SCENARIOS)}",
    )
    parser.add_argument("--quick", action="store_true", help="small counts, and no time limits")
    parser.add_argument("--here", action="store_true", help="use this Python's memdeck: no wheel")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of all random choices")
    parser.add_argument("--history-mb", type=int, metavar="N", help="for big_history (2,000)")
    return parser.parse_args()


def play(name: str, lab: Lab) -> int:
    """In a process of its own, which a scenario may move to another namespace."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status, started = 0, time.monotonic()
    try:
        adopt_orphans()
        for line in importlib.import_module(f"scenarios.{name}").run(lab):
            print(f"- {line}", flush=True)
        print(f"- Passed in {time.monotonic() - started:.0f} s.", flush=True)
    except UnavailableError as error:
        print(f"- NOT RUN: {error}", flush=True)
        status = UNAVAILABLE
    except BaseException:
        print(f"- FAILED\n{traceback.format_exc()}", flush=True)
        status = FAILED
    os._exit(status)


def main() -> int:
    arguments, statuses = parse_arguments(), set()
    with tempfile.TemporaryDirectory(prefix="memdeck-soak-") as scratch:
        folder = Path(scratch).resolve()
        here = Installation(sys.executable, str(Path(sys.executable).with_name("memdeck")))
        installed = here if arguments.here else install(folder)
        for name in arguments.only:
            print(f"\n## {name}\n", flush=True)
            history_mb = arguments.history_mb or (100 if arguments.quick else 2000)
            lab = Lab(folder / name, installed, arguments.seed, arguments.quick, history_mb)
            statuses.add(play(name, lab))
    return FAILED if statuses - {0, UNAVAILABLE} else max(statuses)


if __name__ == "__main__":
    sys.exit(main())
