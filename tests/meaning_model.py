"""The real model behind `meaning`, downloaded once for all tests and kept in pytest's cache."""

import os

import pytest

from memdeck.store import config, meaning
from memdeck.store.errors import MemdeckError
from memdeck.store.files import home


@pytest.fixture(scope="session")
def model_folder(pytestconfig):
    """Without the model a test is skipped, or in CI fails."""
    pytest.importorskip("onnxruntime")  # which has no wheel for some systems
    from filelock import FileLock

    folder = pytestconfig.cache.mkdir("meaning")
    with FileLock(folder / "lock"):
        try:
            meaning.download([n for n in meaning.FILES if not (folder / n).exists()], str(folder))
        except MemdeckError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(error.cause)
    return folder


@pytest.fixture
def meaning_on(model_folder, store):
    config.write(home(), "meaning_folder", str(model_folder))
    config.write(home(), "meaning", "on")
    store.load_settings()
