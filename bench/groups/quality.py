"""Prompt recall and reconciling, scored on `recall-dev.json`, whose labels a model wrote."""

import json
from collections.abc import Iterator
from pathlib import Path

from report import Table
from scoring import recall, reconciling
from workbench import Workbench

_DATA = Path(__file__).parent.parent / "recall-dev.json"


def measure(bench: Workbench) -> Iterator[Table]:
    data = json.loads(_DATA.read_text(encoding="utf-8"))
    for cues in (True, False):
        yield recall.score(bench, data["memories"], data["prompts"], cues=cues)
    yield reconciling.score(bench, data["memories"], data["pairs"])
