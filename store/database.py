"""Opening a project's store, and its transactions."""

from __future__ import annotations

import os
import time

import apsw

from . import clock, registry
from .errors import LockedError, MemdeckError
from .files import home
from .project import Project, contains, find_project
from .schema import MIGRATIONS
from .settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

PATIENCE = 10.0  # seconds that a command waits for the write lock


class Store:
    """One project's settings and database.

    The database is opened on first use. Until something is written it may not exist, and then
    reads see an empty one in memory, so that asking creates nothing.
    """

    def __init__(
        self, project: Project, *, patience: float = PATIENCE, excluded_too: bool = False
    ) -> None:
        """`excluded_too` is for erasing what an excluded project has stored."""
        self._excluded_too = excluded_too
        self.project = project
        self.folder, self._registered = registry.locate(project)
        self.path = os.path.join(self.folder, "memory.db")
        self.patience = patience
        self._connection: apsw.Connection | None = None
        self._on_disk = False
        self._depth = 0
        self.after_commit: set[Callable[[Store], object]] = set()
        """What the transaction under way has made necessary outside the database."""
        self.load_settings()

    @classmethod
    def at(cls, directory: str, *, patience: float = PATIENCE) -> Store:
        """The store of the project that holds a directory, unless the user has excluded it."""
        store = cls(find_project(directory), patience=patience)
        store.settings.refuse_excluded(os.path.expanduser(directory))
        return store

    def load_settings(self) -> None:
        self.settings = Settings(home(), self.folder)
        if not self._excluded_too:
            self.settings.refuse_excluded(self.project.checkout, self.project.root)

    @property
    def checkout_key(self) -> str:
        """Names the checkout in a way that, for the main one, survives a move."""
        own = self.project.checkout
        return "" if own == self.project.root else own.encode(errors="replace").decode()

    def owns(self, path: str) -> bool:
        """Whether a path, which may be relative to the checkout, is one of memdeck's own files."""
        full = os.path.join(self.project.checkout, path)
        return contains(home(), full) or contains(
            os.path.join(self.project.checkout, ".memdeck"), full
        )

    def register(self) -> None:
        """Create the project's folder, and note what would identify the project after a move."""
        registry.register(self.project, self.folder)
        self._registered = True

    def make_folder(self) -> str:
        if not (self._registered and os.path.isdir(self.folder)):
            self.register()
        return self.folder

    @property
    def db(self) -> apsw.Connection:
        if self._connection is None or (not self._on_disk and os.path.exists(self.path)):
            return self._connect(on_disk=os.path.exists(self.path))
        return self._connection

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        return self.db.execute(sql, values).fetchall()

    def column(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(sql, values)
        return found[0][0] if found else None

    def insert(self, table: str, fields: dict[str, Any]) -> int:
        marks = ", ".join("?" * len(fields))
        self.rows(f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({marks})", [*fields.values()])
        return self.db.last_insert_rowid()

    def state(self, key: str, default: Any = 0) -> Any:
        found = self.value("SELECT value FROM state WHERE key = ?", (key,))
        return default if found is None else found

    def set_state(self, key: str, value: str | float) -> None:
        self.rows("REPLACE INTO state VALUES (?, ?)", (key, value))

    def __enter__(self) -> Store:
        """Begin a write transaction, or join the one under way."""
        if not self._depth:
            if not (self._registered and self._on_disk):
                self.make_folder()
            if not self._on_disk:
                self._connect(on_disk=True)
            self._version(self.db)  # a newer memdeck may have upgraded it since it was opened
            self.db.execute("BEGIN IMMEDIATE")
        self._depth += 1
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            try:
                if kind is None:
                    self.db.execute("COMMIT")
            finally:
                due, self.after_commit = self.after_commit, set()
                if self.db.in_transaction:
                    self.db.execute("ROLLBACK")
            for follow_up in due if kind is None else ():
                follow_up(self)

    def data_version(self) -> int:
        """Changes whenever another connection commits. Raises once a newer memdeck has written."""
        self._version(self.db)
        return int(self.value("PRAGMA data_version"))

    def interrupt(self) -> None:
        """From another thread, make the query under way raise."""
        if self._connection is not None:
            self._connection.interrupt()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close(True)
        self._connection, self._on_disk = None, False

    def _connect(self, *, on_disk: bool) -> apsw.Connection:
        self.close()
        db = apsw.Connection(self.path if on_disk else ":memory:")
        try:
            db.set_busy_timeout(int(self.patience * 1000))
            if self._version(db) < len(MIGRATIONS):
                self._migrate(db)
            db.execute(
                "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000"
            ).fetchall()
        except BaseException:
            db.close(True)
            raise
        self._connection, self._on_disk = db, on_disk
        return db

    def _version(self, db: apsw.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").get
        if version > len(MIGRATIONS):
            raise MemdeckError(
                "The store was written by a newer memdeck, so this one leaves it untouched.",
                f"Upgrade memdeck to use {self.path}.",
            )
        return version

    def _migrate(self, db: apsw.Connection) -> None:
        deadline = time.monotonic() + self.patience
        while True:  # the switch to WAL ignores the busy timeout
            try:
                db.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        for version, (name, script) in enumerate(MIGRATIONS, 1):
            db.execute("BEGIN IMMEDIATE")
            if self._version(db) < version:
                db.execute(script).fetchall()
                db.execute("INSERT INTO migrations VALUES (?, ?)", (name, clock.now()))
                db.execute(f"PRAGMA user_version = {version}")
            db.execute("COMMIT")


def explain(error: BaseException) -> MemdeckError:
    """Any failure as a cause and a remedy. Every front calls this at its edge."""
    if isinstance(error, MemdeckError):
        return error
    if isinstance(error, apsw.BusyError | apsw.LockedError):
        return LockedError(
            "The store is locked by another process.",
            "Try again, or close the program that has it.",
        )
    if isinstance(error, apsw.CorruptError | apsw.NotADBError):
        return MemdeckError(
            f"The store is damaged: {error}.",
            "Move aside the database that `memdeck paths` names; a new one is then started.",
        )
    if isinstance(error, apsw.FullError | apsw.IOError | apsw.ReadOnlyError | apsw.CantOpenError):
        return MemdeckError(
            f"The store cannot be written: {error}.",
            f"Check the free space and the permissions of {home()}.",
        )
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return MemdeckError(
            f"{place}{error.strerror or error}.", "Check the path, its permissions and free space."
        )
    from .log import log_failure

    return MemdeckError(
        f"Unexpected {type(error).__name__}: {error}",
        f"This is a fault in memdeck. The details are in {log_failure(error)}.",
    )
