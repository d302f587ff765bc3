"""The `history` commands. Each is loaded with the others, so each imports what it needs itself."""

from __future__ import annotations

import click

from . import history_care, history_find, history_session

history = click.Group(
    "history",
    help="Search every agent's past sessions.",
    commands=[*history_find.COMMANDS, *history_session.COMMANDS, *history_care.COMMANDS],
)
