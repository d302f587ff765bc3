"""The `history` commands."""

from .sections import Sections

history = Sections(
    name="history",
    help="Search every agent's past sessions.",
    sections={
        "Find": {"history_find": "search blame files fix friction how"},
        "A session": {"history_session": "show resume handoff promote"},
        "Care": {"history_care": "index sources forget export import"},
    },
)
