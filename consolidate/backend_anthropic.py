"""The Messages API through Anthropic's SDK: Anthropic's own, or a local server's."""

from __future__ import annotations

import os

import anthropic

from ..store.settings import Settings
from .backends import Answer, ModelError, Request, from_status, timed_out
from .ledger import Used

_MODEL = "claude-haiku-5-5"


def complete(request: Request, settings: Settings) -> Answer:
    address, seconds = settings["llm.base_url"], int(settings["llm.timeout"])
    key = os.environ.get("ANTHROPIC_API_KEY")
    if not (key or address):
        raise ModelError(
            "ANTHROPIC_API_KEY is not set.",
            "Set it where the agent starts, or choose another back end.",
        )
    # The key is always given, so that the SDK looks for no other sign-in.
    client = anthropic.Anthropic(
        api_key=key or "none", base_url=address or None, timeout=seconds, max_retries=0
    )
    try:
        message = client.messages.create(
            model=settings["llm.model"] or _MODEL,
            max_tokens=request.most_output,
            system=request.system,
            messages=[{"role": "user", "content": request.prompt}],
            output_config={"format": {"type": "json_schema", "schema": request.schema}},
        )
        used = Used(message.usage.input_tokens, message.usage.output_tokens)
        text = "".join(block.text for block in message.content if block.type == "text")
    except anthropic.APITimeoutError:
        raise timed_out(request, seconds) from None
    except anthropic.APIStatusError as error:
        raise from_status(error.status_code, error.message) from None
    except anthropic.APIConnectionError:
        cause = f"The model's server at {client.base_url.host} cannot be reached."
        raise ModelError(cause, "Check the network and llm.base_url.") from None
    except (anthropic.APIError, AttributeError, TypeError, ValueError):
        cause = "The server's reply is not a message of the Messages API."
        raise ModelError(cause, "Check llm.base_url.") from None
    finally:
        client.close()
    if message.stop_reason in ("refusal", "max_tokens"):
        what = "declined to answer" if message.stop_reason == "refusal" else "ran out of room"
        raise ModelError(f"The model {what}.", "Try another llm.model.", used=used, answered=True)
    return Answer(text, used)
