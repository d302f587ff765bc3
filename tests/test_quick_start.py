"""The quick commands import click without its slow modules, and behave no differently for it."""

import inspect
import random
import subprocess
import sys

from memdeck.cli.quick_start import _cleandoc


def python(code, *arguments):
    command = [sys.executable, "-I", "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


def test_a_quick_command_loads_none_of_the_slow_modules(project):
    code = """
import os, sys
os._exit = lambda status: print(*sys.modules, file=sys.stderr)
from memdeck.cli.main import main; main()
"""
    commands = [["add", "Deploys go out on Tuesdays"], ["search", "deploys"], ["list"]]
    for arguments in commands * 2:  # the second time from the bundle
        done = python(code, *arguments)
        loaded = set(done.stderr.split())
        assert "Tuesdays" in done.stdout
        assert "click.core" in loaded
        assert not loaded & {"inspect", "uuid", "datetime"}


def test_click_gets_the_real_modules_when_it_needs_them():
    code = """
from memdeck.cli.quick_start import import_click
import_click()
import click, datetime, inspect, uuid
assert click.UUID.convert("0" * 32, None, None) == uuid.UUID(int=0)
assert click.DateTime().convert("2026-10-12", None, None) == datetime.datetime(2026, 10, 12)
assert click.Option(["-a"], help="One\\n    two").help == "One\\ntwo"
print(inspect.__file__, datetime.timezone.utc)
"""
    assert python(code).stdout == f"{inspect.__file__} UTC\n"


def test_help_is_cleaned_as_inspect_would():
    chance = random.Random(5)
    for _ in range(2000):
        text = "".join(chance.choices("ab  \t\n\u00a0\u3000", k=chance.randrange(6)))
        assert _cleandoc(text) == inspect.cleandoc(text)


def test_a_group_without_its_command_shows_its_help_on_many_lines():
    code = "from memdeck.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "history"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "\nFind:\n  search " in done.stderr
