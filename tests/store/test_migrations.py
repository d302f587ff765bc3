"""A store is brought up to date one whole step at a time."""

import subprocess
from pathlib import Path

import apsw
import pytest

from memdeck.store.activity import recorder
from memdeck.store.db import connection
from memdeck.store.db.connection import Store
from memdeck.store.db.migrate import migrate, take_steps
from memdeck.store.db.schema import MIGRATIONS
from memdeck.store.memory import memories
from support.helpers import MEMDECK, bash, fire

NAMES = [name for name, _ in MIGRATIONS]


def ledger(store):
    return store.column("SELECT name FROM migrations ORDER BY applied")


def reopen_with(store, monkeypatch, script):
    store.close()
    monkeypatch.setattr(connection, "MIGRATIONS", (*MIGRATIONS, ("later", script)))


def test_a_new_store_has_every_step_in_its_ledger(store, add):
    add("Use uv")
    assert ledger(store) == NAMES
    assert store.value("PRAGMA user_version") == len(MIGRATIONS)
    assert store.value("PRAGMA journal_mode") == "wal"


def test_no_other_process_sees_a_new_store_half_made(tmp_path):
    """It would take the store for an older one, and back it up while the schema still changes."""
    path, seen = str(tmp_path / "new.db"), set()
    maker, other = apsw.Connection(path), apsw.Connection(path)
    maker.exec_trace = lambda *_: seen.add(other.pragma("user_version")) or True
    migrate(maker, MIGRATIONS, 1)
    assert seen | {other.pragma("user_version")} == {0, len(MIGRATIONS)}


def test_an_older_store_gains_the_new_step_and_keeps_its_rows(store, add, monkeypatch):
    add("Use uv")
    reopen_with(store, monkeypatch, "ALTER TABLE memories ADD COLUMN extra DEFAULT 7")
    assert store.rows("SELECT text, extra FROM memories") == [("Use uv", 7)]
    assert ledger(store) == [*NAMES, "later"]


def test_a_failed_step_leaves_nothing_and_stays_pending(store, add, monkeypatch):
    add("Use uv")
    reopen_with(store, monkeypatch, "CREATE TABLE half (a); DELETE FROM memories; SELECT no_such")
    with pytest.raises(apsw.SQLError):
        memories.count_active(store)
    reopen_with(store, monkeypatch, "CREATE TABLE half (a)")
    assert memories.count_active(store) == 1
    assert ledger(store) == [*NAMES, "later"]


def test_a_newer_store_is_left_untouched_and_the_reason_given(store, add, cli):
    add("Use uv")
    store.rows(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    store.close()
    before = Path(store.path).read_bytes()
    for arguments in (["list"], ["add", "Use ruff"]):
        assert "newer memdeck" in cli(*arguments, status=1).err
    assert "newer memdeck" in fire("SessionStart")["systemMessage"]
    fire("PostToolUse", **bash("ls"))
    assert Path(store.path).read_bytes() == before
    assert len(recorder.spooled(store)) == 2


def test_a_reader_sees_a_store_that_was_created_after_it_opened(store, cli):
    assert memories.count_active(store) == 0
    cli("add", "Use uv")
    assert memories.count_active(store) == 1


def test_commands_that_start_together_migrate_once_and_reconcile_in_turn(project):
    texts = [*(f"Ticket {number} is open" for number in range(4)), *["Use uv"] * 4]
    runs = [subprocess.Popen([*MEMDECK, "add", text], stdout=subprocess.PIPE) for text in texts]
    outcomes = sorted(run.communicate(timeout=120)[0].split()[0] for run in runs)
    assert outcomes == [b"inserted"] * 5 + [b"skipped"] * 3
    store = Store.at(str(project))
    assert ledger(store) == NAMES
    assert sorted(store.column("SELECT text FROM memories")) == sorted(set(texts))
    assert store.value("PRAGMA integrity_check") == "ok"


def test_a_step_that_a_busy_writer_has_taken_is_not_waited_for(store, lock):
    late = apsw.Connection(store.path)
    take_steps(late, MIGRATIONS)
    assert not late.in_transaction
    assert ledger(store) == NAMES
