"""The commands that start another front: the dashboard, the MCP server, a hook."""

from __future__ import annotations

import gc
import os
import sys

import click

from ..store.errors import MemdeckError
from .common import Call, project_option

home_option = click.option("--home", metavar="PATH", help="Use this in place of MEMDECK_HOME.")


@click.command()
@project_option
def tui(project: str | None) -> None:
    """Open the dashboard."""
    _require_terminal()
    from ..tui.launch import launch

    launch(Call(project, as_json=False).directory)


@click.command()
def demo() -> None:
    """Watch an invented session, on a temporary store."""
    _require_terminal()
    from ..tui.launch import launch_demo

    launch_demo()


@click.command()
@click.option("--agent", default="", metavar="NAME", help="The agent that starts the server.")
@click.option("--idle", is_flag=True, hidden=True, help="Offer no tools, as another server does.")
@home_option
@project_option
def mcp(agent: str, idle: bool, home: str | None, project: str | None) -> None:
    """Serve the MCP tools on stdin and stdout."""
    call = Call(project, as_json=False)
    directory = call.directory if call.project else None
    from ..server.serve import serve

    if home:
        os.environ["MEMDECK_HOME"] = home
    gc.enable()
    serve(agent, directory, idle=idle)


@click.command()
@click.argument("agent")
@home_option
def hook(agent: str, home: str | None) -> None:
    """Handle one agent event, given as JSON on stdin."""
    from ..hooks.main import main

    main([agent, *(["--home", home] if home else [])])


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise MemdeckError(
            "The dashboard needs a terminal.", "Run it in one, or see `memdeck --help`."
        )
