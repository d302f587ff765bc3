"""Installing the working tree as a user would get it: a wheel, with its bytecode compiled."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import apsw

CHECKOUT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Installation:
    python: str
    memdeck: str

    @property
    def floor(self) -> list[str]:
        return [self.python, "-I", "-S", "-c", "pass"]

    @property
    def hook(self) -> list[str]:
        return [self.python, "-I", "-c", "from memdeck.hooks.main import main; main()", "claude"]

    @property
    def server(self) -> list[str]:
        return [self.python, "-I", "-m", "memdeck.cli", "mcp", "--agent", "claude"]


def install(folder: Path) -> Installation:
    source, wheels, venv = folder / "source", folder / "wheels", folder / "venv"
    _copy_working_tree(source)
    output("uv", "build", "--quiet", "--wheel", "--out-dir", wheels, source)
    output("uv", "venv", "--quiet", "--python", sys.executable, venv)
    output(
        *("uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", venv),
        *wheels.glob("*.whl"),
        f"apsw=={apsw.apsw_version()}",  # the SQLite that fills the stores and that is reported
    )
    return Installation(python=str(venv / "bin/python"), memdeck=str(venv / "bin/memdeck"))


def add_extra(installed: Installation, extra: str) -> None:
    [wheel] = Path(installed.python).parents[2].glob("wheels/*.whl")
    options = ("--quiet", "--compile-bytecode", "--python", installed.python)
    output("uv", "pip", "install", *options, f"{wheel}[{extra}]")


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def _copy_working_tree(target: Path) -> None:
    """Without what git ignores: setuptools would pack whatever it finds in `build/`."""
    listed = output("git", "-C", CHECKOUT, "ls-files", "-z", "-co", "--exclude-standard")
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, target / name)
