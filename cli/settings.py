"""Reading and changing settings."""

from __future__ import annotations

from contextlib import suppress

import click

from memdeck.cli.base.common import Call, command, hanging
from memdeck.store.db.connection import Store
from memdeck.store.paths import home
from memdeck.store.project import settings_file as files
from memdeck.store.project.identity import NoProjectError
from memdeck.store.project.settings import KEYS, ExcludedError, Settings, check_setting, known_key
from memdeck.text.escape import shorten


@command()
@click.argument("name", required=False)
def mode(call: Call, name: str | None) -> None:
    """Show or set this project's mode: code, research or writing."""
    _project_setting(call, "mode", name)


@command()
@click.argument("level", required=False)
def announce(call: Call, level: str | None) -> None:
    """Show or set announce lines here: full, batch or off."""
    _project_setting(call, "announce", level)


@command()
@click.argument("key", required=False)
@click.argument("values", nargs=-1, metavar="[VALUE]")
@click.option("--local", is_flag=True, help="Set it for this project only.")
@click.option("--unset", is_flag=True, help="Go back to the default.")
@click.option("--remove", is_flag=True, help="Take these values out of a list.")
def config(
    call: Call, key: str | None, values: tuple[str, ...], local: bool, unset: bool, remove: bool
) -> None:
    """List, read or set settings.

    For the lists exclude and sensitive, values are added. `keys` lists the dashboard's keys,
    and `keys.ACTION KEY...` changes one.
    """
    table, _, action = (key or "").partition(".")
    if table.lower() == "keys":
        if local or remove:
            raise click.UsageError("Keys are the user's, and take neither --local nor --remove.")
        _keys(call, action, values, unset)
        return
    name = None if key is None else known_key(key)
    if name and (values or unset):
        is_list = isinstance(KEYS[name].default, list)
        if is_list and values and unset:
            raise click.UsageError(f"--unset empties all of {name}. --remove takes values out.")
        if local and values:
            check_setting(name, values[0], local=True)
        folder = Store.at(call.directory).make_folder() if local else home()
        if unset:
            files.write(folder, name, None)
        elif is_list:
            files.change_list(folder, name, values, remove=remove)
        elif len(values) > 1 or remove:
            raise click.UsageError(f"{name} takes one value.")
        else:
            checked = check_setting(name, values[0], local=local)
            if files.needs_model(name, checked):
                files.prepare_model(_in_force(call), name, checked, call.note)
            files.write(folder, name, values[0])
    elif unset or remove:
        raise click.UsageError("Name the key, and for --remove the values.")
    settings = _in_force(call)
    in_force = settings.values
    if name == "llm.backend" and values and settings.has_model:
        from memdeck.consolidate.backends.registry import WHAT_IS_SENT, steps_left

        for line in (WHAT_IS_SENT, *steps_left(settings[name], settings)):
            call.note(line)
    if name == "meaning" and values and settings["meaning"] == "on":
        from memdeck.consolidate.job.triggers import embed_later

        with suppress(ExcludedError):
            embed_later(Store.for_memories(call.directory))
    if name:
        call.show({name: in_force[name]}, [files.spell(in_force[name])])
    else:
        call.show(in_force, (_line(name, files.spell(value)) for name, value in in_force.items()))


def _line(name: str, value: str) -> str:
    """A setting, its value and what it is for."""
    summary = click.style(hanging(KEYS[name].summary, 34), dim=True)
    return f"{name:<16} {shorten(value, 16):<16} {summary}"


def _keys(call: Call, action: str, values: tuple[str, ...], unset: bool) -> None:
    """Show the dashboard's keys, after changing those of one action if values are given."""
    from memdeck.views.core import keymap

    if action and (values or unset):
        keymap.change(action, None if unset else " ".join(values))
        if unset and not call.as_json:
            return
    elif values or unset:
        raise click.UsageError("Name the action, as in keys.archive.")
    bound = keymap.chosen()
    names = [keymap.action_named(action)] if action else list(bound)
    shown: dict[str, list[str]] = {f"keys.{name}": list(bound[name]) for name in names}
    call.show(shown, (f"{name:<22} {' '.join(keys) or '(none)'}" for name, keys in shown.items()))


def _project_setting(call: Call, name: str, value: str | None) -> None:
    """Show a setting of this project, after changing it if a value is given."""
    store = Store.at(call.directory)
    if value is not None:
        check_setting(name, value, local=True)
        files.write(store.make_folder(), name, value)
        store.load_settings()
    call.show({name: store.settings[name]}, [store.settings[name]])


def _in_force(call: Call) -> Settings:
    """The settings here. Outside a project, or in an excluded one, they are the user's."""
    try:
        return Store.at(call.directory).settings
    except (NoProjectError, ExcludedError):
        return Settings(home())
