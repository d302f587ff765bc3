"""Whether a prompt recalls a memory that is labelled relevant, and nothing when none is."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import Any

import goals
from corpus.stores import create
from memdeck.recall.prompt import consider, searchable
from memdeck.store.drafts import Draft
from memdeck.store.journal import Step
from report import Row, Table
from workbench import Workbench

from .share import share

Labelled = dict[str, Any]
_FEW = 5
_KINDS = {
    "lexical": ("word-sharing prompts found", goals.LEXICAL_FOUND),
    "paraphrase": ("paraphrases found", goals.PARAPHRASES_FOUND),
    "none": ("unrelated prompts that fire", goals.UNRELATED_FIRING),
}
_GENERATED = "generated"  # the label of every memory that has none
_SHAPES = {
    "terse": "terse",
    "long": "long",
    "error": "pasted error",
    "buried": "beside a long unrelated text",
}


def buried(prompts: list[Labelled], shaped: list[Labelled]) -> list[Labelled]:
    """Each prompt again, before or after three unrelated paragraphs or three unrelated errors."""
    random = Random(3)
    unrelated = [
        [one["text"] for one in shaped if (one["shape"], one["kind"]) == (shape, "none")]
        for shape in ("error", "long")
    ]
    made = []
    for number, prompt in enumerate(prompts):
        parts = random.sample(unrelated[number % 2], 3)
        parts.insert(len(parts) if number % 4 < 2 else 0, prompt["text"])
        made.append({**prompt, "shape": "buried", "text": "\n\n".join(parts)})
    return made


def score(
    bench: Workbench, memories: list[Labelled], prompts: list[Labelled], *, cues: bool, name: str
) -> Table:
    prose = bench.prose("recall")
    drafts = {
        memory["id"]: Draft(
            text=memory["text"], category=memory["category"], cues=memory["cues"] if cues else []
        )
        for memory in memories
    }

    def few(prompt: Labelled) -> list[tuple[str, Draft]]:
        """Its relevant memories, and others up to five."""
        labels = dict.fromkeys([*prompt["relevant"], *prose.random.sample(list(drafts), _FEW)])
        return [(label, drafts[label]) for label in list(labels)[:_FEW]]

    crowd = [*drafts.items(), *((_GENERATED, prose.memory()) for _ in range(goals.USUAL_SIZE))]
    prose.random.shuffle(crowd)
    sent = {
        f"{_FEW} memories": [_ask(bench, few(prompt), [prompt])[0] for prompt in prompts],
        f"{len(drafts)} memories": _ask(bench, list(drafts.items()), prompts),
        f"{len(drafts)} among {goals.USUAL_SIZE:,}": _ask(bench, crowd, prompts),
    }
    rows = [row for store in sent for row in _rows(store, prompts, sent[store], has_goal=cues)]
    return Table(f"Prompt recall on {name}, {'with' if cues else 'without'} cues", rows)


def _ask(
    bench: Workbench, stored: Sequence[tuple[str, Draft]], prompts: list[Labelled]
) -> list[set[str]]:
    """For each prompt, the labels of the memories that a store of these would send."""
    with bench.sandbox().store() as store:
        with Step(store) as step:
            labels = {create(step, draft).id: label for label, draft in stored}
        answers = (consider(store, searchable(prompt["text"])) for prompt in prompts)
        return [{labels[one.memory.id] for one in answer if one.sent} for answer in answers]


def _rows(
    store: str, prompts: list[Labelled], sent: list[set[str]], *, has_goal: bool
) -> Iterator[Row]:
    shapes = dict.fromkeys(prompt.get("shape") for prompt in prompts)
    for shape, (kind, (wording, goal)) in product(shapes, _KINDS.items()):
        outcomes = (
            labels if kind == "none" else labels.intersection(prompt["relevant"])
            for prompt, labels in zip(prompts, sent, strict=True)
            if prompt["kind"] == kind and prompt.get("shape") == shape
        )
        setting = f"{store}, {_SHAPES[shape]}" if shape else store
        yield share(f"{setting}: {wording}", outcomes, goal if has_goal else None)
