"""The form in which a memory is written, edited or merged."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memdeck.curate import memories as curate
from memdeck.curate.history import save_linked
from memdeck.store.db.connection import Store
from memdeck.store.errors import MemdeckError
from memdeck.store.memory import guards, memories
from memdeck.store.memory.drafts import MOST_CUES, MOST_TAGS, Draft, split_tags, union
from memdeck.store.memory.memories import MANUAL_TAG, NORMAL, REMIND, TRIGGERS, Memory
from memdeck.store.memory.writer import Saved, save
from memdeck.text.escape import shorten
from memdeck.text.redact.redaction import clean
from memdeck.views.core.styled import editable

FIELDS = {
    "category": ", ".join(memories.CATEGORIES),
    "importance": "1 noise to 5 critical",
    "topic": "a short label",
    "tags": "separated by commas",
    "cues": "what someone might type when it matters; separated by commas",
    "name": "made from the text if left empty",
    "on_command": "such as: npm install ; git commit --no-verify",
    "on_path": "such as: gen/** ; *.lock",
    "on_tool": "such as: mcp__linear__*",
    "on_text": "text that an edit adds, such as: os.Getwd(",
    "guard": "remind, pause or block a call that matches",
}
_START_OF_A_NEW_ONE = ("text", "source", "category", "session")
_BETWEEN_CUES = re.compile(r"(?<!\d),|,(?!\d)|[，、；]")
_BETWEEN_PATTERNS = re.compile(r"(?<!\\); ?")


@dataclass
class Form:
    """A new memory if there are no `targets`, an edit if there is one, and else a merge.

    `values` are the fields as they are shown and typed. A field that was not changed keeps its
    stored value exactly.
    """

    targets: Sequence[Memory] = ()
    text: str = ""
    source: int | None = None
    category: str = "note"
    """The category that a new memory starts with."""
    session: str = ""
    """The id of the past session that a new memory is promoted from."""
    values: dict[str, str] = field(init=False)
    shown: dict[str, str] = field(init=False)
    """The fields before the user changed any."""

    def __post_init__(self) -> None:
        targets = self.targets
        self.text = curate.merged_text(targets) if targets else self.text
        tags = (
            union(*(memory.tags for memory in targets), most=MOST_TAGS) if targets else [MANUAL_TAG]
        )
        stored = {
            "text": self.text,
            "category": targets[0].category if targets else self.category,
            "importance": str(max((memory.importance for memory in targets), default=NORMAL)),
            "topic": next((memory.topic for memory in targets if memory.topic), ""),
            "tags": ", ".join(tags),
            "cues": "; ".join(union(*(memory.cues for memory in targets), most=MOST_CUES)),
            "name": targets[0].name if len(targets) == 1 else "",
            **_guard_fields(targets),
        }
        self.shown = {name: editable(text) for name, text in stored.items()}
        self.values = dict(self.shown)

    @property
    def title(self) -> str:
        ids = " ".join(memory.label for memory in self.targets[:8])
        if not ids:
            return "New rule" if self.category == memories.RULE else "New memory"
        return f"{'Merge' if len(self.targets) > 1 else 'Edit'} {ids}"

    @property
    def about(self) -> dict[str, Any]:
        """What the form was opened on, as JSON that is kept with its draft."""
        if self.targets:
            return {"targets": [memory.id for memory in self.targets]}
        start = {name: getattr(self, name) for name in _START_OF_A_NEW_ONE}
        return {"targets": [], **start}

    @classmethod
    def from_about(cls, store: Store, about: dict[str, Any]) -> Form:
        """The form that a draft was typed in. If its memories have gone, it makes a new one."""
        targets = memories.by_ids(store, about["targets"])
        if not about["targets"]:
            return cls(**{name: about[name] for name in _START_OF_A_NEW_ONE})
        # An edit follows its memory to the newest version, and a merge does not.
        newest = [memories.latest_version(store, targets[0])] if len(targets) == 1 else targets
        if len(targets) == len(about["targets"]) and all(m.active or m.pending for m in newest):
            return cls(targets)
        return cls(text=curate.merged_text(targets))

    def submit(self, store: Store) -> Saved:
        """Save the new, edited or merged memory."""
        draft = self._draft()
        if not self.targets:
            draft.scope = memories.GLOBAL if store.is_global else draft.scope
            return save_linked(store, self.session, draft) if self.session else save(store, draft)
        if len(self.targets) > 1:
            return curate.merge(store, [memory.id for memory in self.targets], draft)
        self._refuse_outdated(store)
        return curate.edit(store, self.targets[0].id, draft)

    def _draft(self) -> Draft:
        changed = {
            name: value
            for name, value in self.values.items()
            if value != self.shown[name] or (not self.targets and name != "text")
        }
        importance = changed.get("importance", "").strip()
        if importance and importance not in ("1", "2", "3", "4", "5"):
            raise MemdeckError(
                f"Importance cannot be {importance}.", "Use 1 (noise) to 5 (critical)."
            )
        untouched_note = not self.targets and self.values["category"] == "note"
        return Draft(
            text=changed.get("text", self.text),
            category=None if untouched_note else changed.get("category") or None,
            importance=int(importance) if importance else None,
            topic=changed.get("topic"),
            tags=split_tags(changed["tags"]) if "tags" in changed else None,
            cues=self._split_cues(changed["cues"]) if "cues" in changed else None,
            name=changed.get("name") or None,
            source=self.source,
            **self._changed_guarding(),
        )

    def _split_cues(self, line: str) -> list[str]:
        """Split at semicolons and at commas, but leave whole a cue that was there already."""
        known = {cue for memory in self.targets for cue in memory.cues}
        parts = (part.strip() for part in clean(line).split(";"))
        return [
            c for part in parts for c in ([part] if part in known else _BETWEEN_CUES.split(part))
        ]

    def _changed_guarding(self) -> dict[str, Any]:
        """The triggers and the guard that the user changed. To pass on a guard is to arm it.

        So a changed guard comes with every trigger as it is shown, whatever was saved meanwhile.
        """
        guard = self.values["guard"].strip()
        sets_guard = guard != self.shown["guard"]
        given: dict[str, Any] = {
            name: _split_patterns(self.values[name])
            for name in TRIGGERS
            if self.values[name] != self.shown[name] or (sets_guard and self.targets)
        }
        return {**given, "guard": guard or REMIND} if sets_guard else given

    def _refuse_outdated(self, store: Store) -> None:
        """Raise if the memory has a newer version. Submitting again replaces that version."""
        latest = memories.latest_version(store, memories.get(store, self.targets[0].id))
        if latest.id != self.targets[0].id and latest.active:
            self.targets = [latest]
            if self.values["text"] == self.shown["text"]:
                self.text = latest.text
            raise MemdeckError(
                f'Meanwhile {latest.author} saved {latest.label}: "{shorten(latest.text, 160)}"',
                "Save again to replace that with yours.",
            )


def _guard_fields(targets: Sequence[Memory]) -> dict[str, str]:
    """The triggers and the guard that these memories have together, as the form shows them."""
    kept = guards.fields_after({}, targets, by_user=True, stays_armed=True)
    fields = {name: _join_patterns(kept[name]) for name in TRIGGERS}
    if kept["guard"] == REMIND:
        return {**fields, "guard": REMIND if any(fields.values()) else ""}
    return {**fields, "guard": kept["guard"] if kept["armed"] else f"{kept['guard']} (proposed)"}


def _join_patterns(patterns: Sequence[str]) -> str:
    """Put patterns in one line, with a backslash before each semicolon of their own."""
    return " ; ".join(pattern.replace(";", "\\;") for pattern in patterns)


def _split_patterns(line: str) -> list[str]:
    """Split a line into patterns. They are not trimmed, so that saving can refuse an indent."""
    return [part.replace("\\;", ";") for part in _BETWEEN_PATTERNS.split(line) if part.strip()]
