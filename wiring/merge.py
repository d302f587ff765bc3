"""Putting memdeck's entries into a config file's text, and taking them out again."""

from __future__ import annotations

from collections.abc import Sequence

from ..agents.description import END, ConfigFile, Entry, Place
from ..store.errors import MemdeckError
from . import json_edit
from .configs import Config, is_blank, our_entries
from .json_edit import BOM, WHITESPACE
from .receipts import Receipt


def wire(config: Config, wanted: Sequence[Entry], receipt: Receipt) -> str:
    """The text with each wanted entry in it once, and no other entry of memdeck's."""
    file, text = config.file, config.text or ""
    if is_blank(text):
        text = BOM * text.startswith(BOM) + "{}\n"
    keys = [entry.key for entry in wanted]
    while surplus := _surplus(_ours(file, text), keys):
        text = _take_out(text, surplus, receipt)
    present = {entry.key: entry for entry in _ours(file, text)}
    for entry in wanted:
        if entry.key in present:
            text = _update(text, present[entry.key], entry)
        elif any(other.place == entry.place for other in file.find(config.data)):
            raise MemdeckError(
                f"{file.path} has its own {entry.key}, which `memdeck install` did not write.",
                "Take it out or rename it, then try again.",
            )
        else:
            text = json_edit.insert(text, entry.place, entry.value)
    return text


def unwire(config: Config, receipt: Receipt) -> str | None:
    """The text without what `wire` added, or None if the file itself is to go."""
    text = config.text
    if text is None or not added(config, receipt):
        return text
    while left := [entry for entry in _ours(config.file, text) if entry.key not in receipt.had]:
        text = _take_out(text, left[-1], receipt)
    if text.removeprefix(BOM).strip(WHITESPACE) != "{}":
        return text
    if receipt.absent:
        return None
    return text if receipt.blank is None else receipt.blank


def added(config: Config, receipt: Receipt) -> list[Entry]:
    return [entry for entry in config.ours if entry.key not in receipt.had]


def presumed_receipt(config: Config) -> Receipt:
    """For a file with no receipt. A permission that stands alone is the user's own."""
    ours = config.ours
    wired = any(entry.command for entry in ours)
    return Receipt(had=() if wired else tuple(entry.key for entry in ours))


def receipt_for(config: Config, wanted: Sequence[Entry], earlier: Receipt) -> Receipt:
    """Describes the file as it would be without memdeck, however often it has been wired."""
    text = unwire(config, earlier)
    if text is None or is_blank(text):
        return Receipt(absent=text is None, blank=text)
    places = {entry.place[:depth] for entry in wanted for depth in range(len(entry.place))}
    insides = {_name(place): json_edit.inside(text, place) for place in places if END not in place}
    return Receipt(
        containers={
            name: "" if inside.strip(WHITESPACE) else inside
            for name, inside in sorted(insides.items())
            if inside is not None
        },
        had=tuple(entry.key for entry in _ours(config.file, text)),
    )


def _ours(file: ConfigFile, text: str) -> list[Entry]:
    return our_entries(file, json_edit.loads(text))


def _surplus(ours: Sequence[Entry], keys: Sequence[str]) -> Entry | None:
    """A command that is no longer wanted, or that is there twice."""
    unseen = set(keys)
    for entry in ours:
        if entry.command and entry.key not in unseen:
            return entry
        unseen.discard(entry.key)
    return None


def _update(text: str, present: Entry, wanted: Entry) -> str:
    """Keys that the user has added to the entry stay."""
    for key, value in wanted.value.items() if isinstance(wanted.value, dict) else ():
        if key not in present.value:
            text = json_edit.insert(text, (*present.place, key), value)
        elif present.value[key] != value:
            text = json_edit.replace(text, (*present.place, key), value)
    return text


def _take_out(text: str, entry: Entry, receipt: Receipt) -> str:
    """Remove an entry, and each container that was made for it and is now empty."""
    place = entry.holder or entry.place
    while True:
        parent = place[:-1]
        text = json_edit.remove(text, place, receipt.containers.get(_name(parent), ""))
        if not parent or _name(parent) in receipt.containers or json_edit.inside(text, parent):
            return text
        place = parent


def _name(place: Place) -> str:
    return "/".join(map(str, place))
