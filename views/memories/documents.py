"""A memory or a feed entry, laid out for reading."""

from __future__ import annotations

from memdeck.store import clock
from memdeck.store.activity import feed
from memdeck.store.activity.feed import Entry
from memdeck.store.db.connection import Store
from memdeck.store.memory import memories
from memdeck.store.memory.authority import is_users_own
from memdeck.store.memory.memories import Memory
from memdeck.text.escape import shorten
from memdeck.views.core.styled import Document, Line, Role, diff, highlight

from . import guarding, quotations
from .detail import detail

CATEGORY_ROLES: dict[str, Role] = {
    "rule": "warn",
    "decision": "accent",
    "bug": "bad",
    "config": "info",
    "result": "good",
    "task": "warn",
    "arch": "info",
    "note": "dim",
}


def traits(memory: Memory) -> Line:
    """A memory's category, importance and states, in one line."""
    line: Line = [
        (memory.category, CATEGORY_ROLES[memory.category]),
        (f"  importance {memory.importance}", "dim"),
    ]
    if memory.pinned:
        line += [("  ★", "warn"), (" pinned", "dim")]
    if mark := memories.SCOPE_MARKS[memory.scope]:
        line += [(f"  {mark}", "info"), (f" {memory.scope}", "dim")]
    if not memory.active:
        line.append((f"  {memory.fate}", "bad"))
    elif not is_users_own(memory):
        line.append(("  not accepted", "warn"))
    return line


def memory_detail(store: Store, memory: Memory, words: str = "") -> Document:
    """The Detail tab: a memory in full, with the matches of `words` marked."""
    found = detail(store, memory)
    document = Document(memory.label).add(*highlight(memory.text, words, "strong"))
    quotations.add_to(document, memory).gap().add(*traits(memory)).gap()
    guarding.add_to(document, memory)
    for label, value in found.fields:
        if label in ("topic", "tags", "cues"):
            document.add(*highlight(value, words), label=label)
        elif label == "changed":
            document.say(value, "warn", label=label)
        elif label not in ("you said", "when", "guard", "replaces", "flagged"):
            document.say(value, label=label)
    for old in found.replaces[:5]:
        was = diff(old.text, memory.text) if len(found.replaces) == 1 else [(old.text, "")]
        document.add((f"{old.label} ", "accent"), *was, label="was")
    for other, reason in found.flagged:
        text = shorten(memories.get(store, other).text, 200)
        document.add(
            (f"{memories.label(other)} ", "accent"),
            (f"{text} ", ""),
            (f"({reason})", "warn"),
            label="flag",
        )
    document.links = [
        *([memory.successor] if memory.successor else []),
        *(other for other, _ in found.flagged),
        *(old.id for old in found.replaces),
    ]
    return document


def memory_chain(store: Store, memory: Memory) -> Document:
    """The Chain tab: each version of a memory, with what it changed."""
    versions = memories.chain(store, memory)[:50]
    document = Document(links=[version.id for version in versions if version.id != memory.id])
    for version in versions:
        document.add(
            (f"{'›' if version.id == memory.id else ' '} {version.label} ", "accent"),
            ("active", "good") if version.active else (version.reason, "warn"),
            (f"  {version.author}, {clock.local(version.updated)}", "dim"),
        )
        olds = [old for old in versions if old.successor == version.id]
        text = diff(olds[0].text, version.text) if len(olds) == 1 else [(version.text, "")]
        document.add(*text, label=" ")
        if words := quotations.beside_text(version):
            document.say(words, "dim", label=" ")
        document.gap()
    return document


def entry_detail(store: Store, run: list[Entry]) -> Document:
    """Show a row of the feed in full: one entry, or several reads of files."""
    entry = run[-1]
    mentioned = memories.by_ids(store, entry.memories)
    title = entry.tool or entry.shown_label
    if entry.tool and entry.kind in (feed.PROMPT, feed.AUTOMATED):  # It refuses or answers a tool.
        title = f"{entry.shown_label}, to {entry.tool}"
    document = Document(title, links=[memory.id for memory in mentioned])
    if len(run) > 1:
        for read in run:
            document.say(read.text)
    elif entry.label == feed.STOPPED:
        document.title = f"Stopped {entry.tool}"
        document.say(entry.output, "bad", label="call")
        for rule in mentioned:
            document.add((f"{rule.label} ", "accent"), (rule.text, "strong"), label="rule")
            quotations.add_to(document, rule)
            if (latest := memories.latest_version(store, rule)).active:
                guarding.add_to(document, latest)
            else:
                document.say(latest.fate, "dim", label="now")
    elif subject := subject_of(entry, mentioned):
        document.title = subject.label
        olds = memories.replaced_by(store, subject)
        document.add(
            *(diff(olds[0].text, subject.text) if len(olds) == 1 else [(subject.text, "")])
        )
        guarding.add_to(document, subject)
        quotations.add_to(document, subject).gap().add(*traits(subject))
        if subject.cues:
            document.say("; ".join(subject.cues), "dim", label="cues")
    else:
        document.say(entry.text, "bad" if entry.label == feed.ERROR else "strong")
        for memory in mentioned:
            role: Role = "" if memory.active else "removed"
            document.add((shorten(memory.text, 300), role), label=memory.label)
        if entry.output:
            document.gap().say(entry.output.rstrip(), "bad" if entry.failed and entry.tool else "")
    notes = [entry.agent or "you", clock.local(entry.time, "%d %b %H:%M:%S"), entry.reference]
    return document.gap().say(", ".join(notes), "dim")


def failures(store: Store) -> Document:
    """List the hooks' failures that the user has not seen yet."""
    document = Document("Failures")
    for entry in feed.unseen_errors(store):
        document.say(entry.text, "bad", label=clock.local(entry.time))
        document.say(entry.output, label=" ").gap()
    return document if document.paragraphs else document.say("No new failures.")


def subject_of(entry: Entry, mentioned: list[Memory]) -> Memory | None:
    """The one memory that a feed entry is about, if there is just one.

    The entry of a save or an edit also mentions the memories that were replaced, which do not
    count.
    """
    if entry.label == "remember" or (len(mentioned) == 1 and entry.label != "inject"):
        return next(iter(mentioned), None)
    replaced = all(old.successor == mentioned[0].id for old in mentioned[1:])
    return mentioned[0] if mentioned and replaced and entry.label == "curate" else None
