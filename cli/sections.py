"""A group of commands whose modules are imported only when they are asked for."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click


class Sections(click.Group):
    def __init__(self, *, sections: dict[str, dict[str, str]], **settings: Any) -> None:
        """Under each heading of the help, `sections` has modules and their commands' names."""
        super().__init__(**settings)
        self._sections = sections
        self._modules = {
            name: module
            for modules in sections.values()
            for module, names in modules.items()
            for name in names.split()
        }
        # click takes its suggestions for a misspelt name from these keys.
        self.commands = dict.fromkeys(self._modules, click.Command(None))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        members = vars(import_module(f".{self._modules[cmd_name]}", __package__)).values()
        found = next(c for c in members if isinstance(c, click.Command) and c.name == cmd_name)
        if ctx.resilient_parsing:  # a shell is asking
            from .completion import equip

            equip(found)
        return found

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # which click would turn into status 1
            return 0

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in self._sections.items():
            commands = (self.get_command(ctx, name) for name in " ".join(modules.values()).split())
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{c.name:<15}", c.get_short_help_str(70)) for c in commands if c]
                )
