"""Bringing any of memdeck's databases up to date with its list of migrations."""

from __future__ import annotations

import os
import time

import apsw

from memdeck.store import clock, hook_call
from memdeck.store.errors import REPAIR, MemdeckError, OutdatedError
from memdeck.store.paths import BACKUPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_QUICKLY_COPIED = 32 << 20  # bytes


def schema_version(db: apsw.Connection, migrations: Sequence[tuple[str, str]]) -> int:
    """How many of the steps a database has had. Raises if a newer memdeck has added others."""
    version: int = db.execute("PRAGMA user_version").get
    if version > len(migrations):
        raise MemdeckError(
            "The database was written by a newer memdeck, so this one leaves it untouched.",
            f"Upgrade memdeck to use {db.filename}.",
        )
    return version


def migrate(db: apsw.Connection, migrations: Sequence[tuple[str, str]], patience: float) -> None:
    """Bring a database up to date, after a backup if it is not new. After a failure, close `db`."""
    version = schema_version(db, migrations)
    if version == 0:
        _create(db, migrations, patience)
    elif version < len(migrations):
        _upgrade(db, migrations, patience)


def _upgrade(db: apsw.Connection, migrations: Sequence[tuple[str, str]], patience: float) -> None:
    """Take a backup and then the missing steps. A hook leaves a large database to the job."""
    path = db.filename
    may_take_long = hook_call.current.get() is None  # a hook keeps the agent waiting
    if not may_take_long and db.pragma("page_count") * db.pragma("page_size") > _QUICKLY_COPIED:
        raise OutdatedError(
            "The store is being upgraded for this version of memdeck.", "Nothing is lost."
        )
    from . import backups

    with backups.locked(path) if may_take_long else backups.locked(path, patience):
        if schema_version(db, migrations) < len(migrations):
            backups.take(db, path, backups.UPGRADE)
            take_steps(db, migrations)


def _create(db: apsw.Connection, migrations: Sequence[tuple[str, str]], patience: float) -> None:
    """Set up an empty database. Raises if a backup shows that it once had content."""
    path = db.filename
    # The new database's backups would push those of the old one out within days.
    if path and _has_backup(path) and not schema_version(db, migrations):
        raise MemdeckError(
            f"A database is missing or empty, but has a backup: {path}.",
            f"{REPAIR} To start afresh instead, delete its folder.",
        )
    deadline = time.monotonic() + patience
    while True:  # the switch to WAL ignores the busy timeout
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchall()
            break
        except apsw.BusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.005)
    # All steps at once, or another process would find an older version, and begin to upgrade it.
    _reach(db, migrations, len(migrations))


def _has_backup(path: str) -> bool:
    folder = os.path.join(os.path.dirname(path), BACKUPS)
    return os.path.isdir(folder) and any(name.endswith(".db") for name in os.listdir(folder))


def take_steps(db: apsw.Connection, migrations: Sequence[tuple[str, str]]) -> None:
    """Run the missing migrations, committing each with its row in the table `migrations`."""
    for version in range(1, len(migrations) + 1):
        _reach(db, migrations, version)


def _reach(db: apsw.Connection, migrations: Sequence[tuple[str, str]], goal: int) -> None:
    """Run the migrations that are missing up to a version, in one transaction."""
    try:
        db.execute("BEGIN IMMEDIATE")
    except apsw.BusyError:
        if schema_version(db, migrations) < goal:
            raise
        return  # another process took the steps, and is busy writing since
    done = schema_version(db, migrations)
    for version, (name, script) in enumerate(migrations[done:goal], done + 1):
        db.execute(script).fetchall()
        db.execute("INSERT INTO migrations VALUES (?, ?)", (name, clock.now()))
        db.execute(f"PRAGMA user_version = {version}")
    db.execute("COMMIT")
