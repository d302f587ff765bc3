"""What every model back end is asked and answers, and what choosing one means."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from ..store.errors import MemdeckError
from ..store.settings import Settings
from ..text.redact import excerpt
from .ledger import Used

WHAT_IS_SENT = (
    "After a turn, a model is sent your prompts, the agent's replies, short excerpts of tool"
    " calls and the related memories, without private spans and credentials."
)
DESCRIPTIONS = {
    "none": "No model: rules keep what you mark and errors with their fixes",
    "claude": "Your own Claude Code and its sign-in, with no tools or hooks",
    "anthropic": "The API with ANTHROPIC_API_KEY, or the server at llm.base_url",
}


LIMITS = ("maxLength", "maxItems")


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    schema: dict[str, Any]
    most_output: int


@dataclass(frozen=True)
class Answer:
    text: str
    """JSON, if the model did as it was asked."""
    used: Used


class ModelError(MemdeckError):
    """A call failed. `answered` means that this request may be the cause, not an outage."""

    def __init__(
        self, cause: str, remedy: str, *, used: Used | None = None, answered: bool = False
    ) -> None:
        super().__init__(cause, remedy)
        self.used = used or Used()
        self.answered = answered


class Backend(Protocol):
    def complete(self, request: Request, settings: Settings) -> Answer:
        """Make one call, with no retry. Raises ModelError."""


def backend(settings: Settings) -> Backend:
    """Imported on demand: the SDK alone takes over a second."""
    module: Backend = import_module(f".backend_{settings['llm.backend']}", __package__)
    return module


def route(settings: Settings) -> str:
    """The back end, model and address in use, for people and for the ledger."""
    address = settings["llm.base_url"].rpartition("@")[2]
    return " ".join(filter(None, (settings["llm.backend"], settings["llm.model"], address)))


def advice(chosen: str) -> list[str]:
    """What choosing a back end means, for someone who is setting memdeck up."""
    if chosen != "none":
        return [f"{chosen}: {DESCRIPTIONS[chosen]}.", WHAT_IS_SENT]
    return [
        "None is chosen, so nothing leaves this machine and only rules extract memories.",
        "To use your own Claude Code sign-in: memdeck config llm.backend claude",
        WHAT_IS_SENT,
    ]


def from_status(status: int | None, detail: str) -> ModelError:
    if status in (401, 403):
        return ModelError(
            f"The model refused the sign-in ({status}).", "Check the key, or sign in."
        )
    if status == 429:
        return ModelError("The model's rate limit was reached (429).", "memdeck tries again later.")
    lead = f"The model call failed ({status})" if status else "The model call failed"
    return ModelError(
        f"{lead}: {excerpt(detail, 300)}",
        "Check llm.model and the other llm settings.",
        answered=status in (400, 413),  # such as a prompt too long for a local model
    )


def timed_out(request: Request, seconds: int) -> ModelError:
    return ModelError(
        f"The model did not answer within {seconds} s.",
        "For a slow model, raise llm.timeout.",
        used=Used(estimate(request)),
        answered=True,
    )


def without(schema: dict[str, Any], *keywords: str) -> dict[str, Any]:
    """A schema that uses none of these keywords at any depth."""
    kept = {name: value for name, value in schema.items() if name not in keywords}
    if "properties" in kept:
        kept["properties"] = {name: without(s, *keywords) for name, s in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = without(kept["items"], *keywords)
    return kept


def estimate(request: Request) -> int:
    """Tokens of input, on the high side."""
    return len(f"{request.system}{request.prompt}{request.schema}".encode()) // 3
