"""An edit that was refused changed no file, so nothing that lists changed files counts it."""

import shutil

import pytest

from memdeck.history import resuming, transfer
from memdeck.history.ingest import indexing
from memdeck.history.search import by_file, find, fixes
from support.cases.history_cases import past as past
from support.helpers import memdeck
from support.readers.story import (
    CHANGE,
    PATCH,
    Tables,
    codex_header,
    function,
    lines,
    output,
    rollout,
    use,
    write,
)
from support.readers.story import no_relocation as no_relocation

BY_THE_USER = "The user doesn't want to proceed with this tool use."
BY_A_GUARD = "PreToolUse:Edit hook error: <memdeck>Never edit the cart.</memdeck>"
MISSING = "ModuleNotFoundError: No module named 'yaml'"


def edits(path):
    indexing.refresh()
    return sum(touch.edits for touch in by_file.blame(None, path))


@pytest.mark.parametrize("result", [BY_THE_USER, BY_A_GUARD, "String to replace not found"])
def test_an_edit_that_was_not_made_is_in_no_list_of_changed_files(past, store, result):
    session = past("s").user("Mend the totals").run("pytest", MISSING, 1)
    session.call("Edit", CHANGE, result, failed=True).edit("tax.py").run("pytest")
    assert (edits("cart.py"), edits("tax.py")) == (0, 1)
    assert [file.path for file in by_file.for_subject(store, "totals")] == ["tax.py"]
    (failure,) = fixes.fix(store, MISSING)
    for told in (failure.fix, resuming.digest(find.read(store, "s"))):
        assert "tax.py" in told and "cart.py" not in told


def test_a_refusal_is_exported_and_imported(past, home, tmp_path):
    session = past("s").call("Edit", CHANGE, BY_THE_USER, failed=True).edit("tax.py")
    indexing.refresh()
    transfer.export(None, path := str(tmp_path / "history.jsonl"))
    session.path.unlink()
    shutil.rmtree(home)
    memdeck("history", "import", path)
    assert (edits("cart.py"), edits("tax.py")) == (0, 1)


@pytest.mark.parametrize(("result", "count"), [("patch rejected by user", 0), ("Success.", 1)])
def test_a_patch_that_was_refused_in_codex_is_no_edit(user, result, count):
    items = function("c1", "apply_patch", {"input": PATCH}), output("c1", result)
    write(user / ".codex/sessions/rollout-1.jsonl", lines(codex_header(), *map(rollout, items)))
    assert edits("cart.py") == count


def test_an_edit_that_was_cancelled_in_cursors_editor_is_no_edit(user):
    tool = {"name": "search_replace", "params": CHANGE, "status": "cancelled"}
    chat = {"conversation": [{"type": 1, "text": "Mend it"}, {"type": 2, "toolFormerData": tool}]}
    rows = Tables(cursorDiskKV=[{"key": "composerData:s1", "value": chat}])
    write(user / ".config/Cursor/User/globalStorage/state.vscdb", rows)
    assert edits("cart.py") == 0
    assert [message.kind for message in find.read(None, "s1").messages] == ["user", "edit"]


def test_an_edit_of_cursors_counts_without_a_result(user):
    record = {"role": "assistant", "message": {"content": [use(None, "StrReplace", CHANGE)]}}
    write(user / ".cursor/projects/shop/agent-transcripts/s1/s1.jsonl", lines(record))
    assert edits("cart.py") == 1
