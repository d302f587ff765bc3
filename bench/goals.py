"""The goals. A multiple is CPU time over that of `python -I -S -c pass` in the same run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    limit: float
    at_least: bool = False

    def met_by(self, value: float) -> bool:
        return value >= self.limit if self.at_least else value <= self.limit


USUAL_SIZE = 10_000  # memories, for which the speed goals are set

# Multiples
TOOL_HOOK = Goal(2.8)
PROMPT_HOOK = Goal(2.8)
PROMPT_HOOK_WITH_HISTORY = Goal(3.5)
RESIDENT_HOOK = Goal(0.5)
START_HOOK = Goal(4)
STOP_HOOK = Goal(4)
COMMAND = Goal(6)  # search, list and add
MCP_CALL = Goal(1.5)
FIRST_FRAME = Goal(45)

HOOK_GROWTH = Goal(1.2)  # on the usual store, over an empty one
DASHBOARD_MB = Goal(60)
KEY_TO_PAINT_MS = Goal(30)
SEARCH_TO_SCREEN_MS = Goal(100)
EVENT_TO_SCREEN_MS = Goal(100)

# Percentages
IDLE_CPU = Goal(1)
LEXICAL_FOUND = Goal(90, at_least=True)
PARAPHRASES_FOUND = Goal(60, at_least=True)
UNRELATED_FIRING = Goal(10)
TRUE_FACTS_RETIRED = Goal(0)
UPDATES_CAUGHT = Goal(90, at_least=True)
UNRELATED_FLAGGED = Goal(5)
