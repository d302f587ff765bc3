"""Each project's folder in the memdeck home, and finding it again after the project moves."""

from __future__ import annotations

import os
from zlib import crc32

from ..text import jsontext
from .files import home, make_folder, replace_file
from .project import Project, marks, remote
from .struct import Struct

_CARD = "project.json"
_MOST_NEIGHBOURS = 500


class Card(Struct):
    """Says whose folder this is."""

    folder: str
    root: str
    marks: list[str]


def locate(project: Project) -> tuple[str, bool]:
    """The project's folder, which may not exist yet, and whether its card names this root."""
    name = "".join(char if char.isalnum() else "-" for char in project.name[:40])
    usual = os.path.join(home(), "projects", f"{name}-{_digest(project.root)}")
    card = _read_card(usual)
    if card and _same_path(card.root, project.root) and not _follow_rename(card):
        return usual, True
    known = cards()
    for card in known:
        if _same_path(card.root, project.root) and not _follow_rename(card):
            return card.folder, True
    if moved := _moved_here(project, known):
        return moved.folder, False
    taken = {card.folder for card in known}
    while usual in taken:  # by a project that has since moved away
        usual += "-2"
    return usual, False


def register(project: Project, folder: str) -> None:
    """Create the folder, and bring its card up to date."""
    card = Card(folder=folder, root=project.root, marks=_marks(project.root))
    if card != _read_card(folder):
        import json  # which, unlike SQLite, can spell a path that is not valid UTF-8

        make_folder(os.path.dirname(folder))
        make_folder(folder)
        content = {"root": card.root, "marks": card.marks}
        replace_file(os.path.join(folder, _CARD), json.dumps(content).encode())


def cards() -> list[Card]:
    projects = os.path.join(home(), "projects")
    names = sorted(os.listdir(projects)) if os.path.isdir(projects) else []
    return [card for name in names if (card := _read_card(os.path.join(projects, name)))]


def _follow_rename(card: Card) -> bool:
    """If a repository was renamed and another has taken its name, point its card at the new name.

    A fresh clone of the same remote is no other repository.
    """
    bore = set(card.marks)
    if len(bore) < 2 or not bore.isdisjoint(_marks(card.root)):  # a plain folder has one mark
        return False
    parent, url = os.path.dirname(card.root), remote(card.root)
    try:
        beside = [os.path.join(parent, name) for name in os.listdir(parent)[:_MOST_NEIGHBOURS]]
    except OSError:
        return False
    for root in beside:
        if os.path.exists(os.path.join(root, ".git")) and bore.issubset(_marks(root)):
            if url and url == remote(root):
                return False
            card.root = os.path.realpath(root)
            register(Project(root=card.root, checkout=card.root), card.folder)
            return True
    return False


def _moved_here(project: Project, known: list[Card]) -> Card | None:
    """The card that bears this project's marks, unless its own root still does: that is a copy."""
    here = set(_marks(project.root))
    # Copies share some marks, so the card that has the most of them comes first.
    for card in sorted(known, key=lambda card: -len(here.intersection(card.marks))):
        shared = here.intersection(card.marks)
        if shared and shared.isdisjoint(_marks(card.root)):
            return card
    return None


def _marks(root: str) -> list[str]:
    return [_digest(mark) + _digest(mark[::-1]) for mark in marks(root)]


def _digest(text: str) -> str:
    return f"{crc32(os.fsencode(os.path.normcase(text))):08x}"


def _same_path(one: str, other: str) -> bool:
    return os.path.normcase(one) == os.path.normcase(other)


def _read_card(folder: str) -> Card | None:
    try:
        with open(os.path.join(folder, _CARD), "rb") as file:
            content = jsontext.loads(file.read().decode())
        return Card(folder=folder, root=os.fspath(content["root"]), marks=list(content["marks"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None
