"""Lending the terminal to another program."""

from __future__ import annotations

import signal
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App

T = TypeVar("T")


def run_outside(app: App[Any], program: Callable[[], T]) -> T:
    """The dashboard comes back if the program fails, and a ctrl+c is the program's alone."""
    before = signal.signal(signal.SIGINT, lambda *_: None)  # a child would inherit SIG_IGN
    try:
        with app.suspend():  # which does not resume if its block raises
            try:
                return program()
            except Exception as error:
                failure = error
        raise failure
    finally:
        signal.signal(signal.SIGINT, before)
