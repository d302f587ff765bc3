"""Answering the requests under way when stdin closes, which the SDK alone would cancel."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

_LONGEST_WAIT = 30  # seconds

Incoming = SessionMessage | Exception


@asynccontextmanager
async def draining(reader: Any, writer: Any) -> AsyncIterator[tuple[Any, Any]]:
    """The transport's streams, but the first ends only when every request has its reply."""
    unanswered: set[object] = set()

    async def pass_in(onward: ObjectSendStream[Incoming]) -> None:
        async with reader, onward:
            async for item in reader:
                message = item.message if isinstance(item, SessionMessage) else None
                if isinstance(message, types.JSONRPCRequest):
                    unanswered.add(message.id)
                elif isinstance(message, types.JSONRPCNotification):  # a cancelled one gets none
                    unanswered.discard(_cancelled(message))
                await onward.send(item)
            with anyio.move_on_after(_LONGEST_WAIT):
                while unanswered:
                    await anyio.sleep(0.01)

    async def pass_out(replies: ObjectReceiveStream[SessionMessage]) -> None:
        async with writer, replies:
            async for item in replies:
                await writer.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    unanswered.discard(item.message.id)

    onward, incoming = anyio.create_memory_object_stream[Incoming]()
    outgoing, replies = anyio.create_memory_object_stream[SessionMessage]()
    async with anyio.create_task_group() as group, outgoing:
        group.start_soon(pass_in, onward)
        group.start_soon(pass_out, replies)
        yield incoming, outgoing


def _cancelled(message: types.JSONRPCNotification) -> int | str | None:
    named = (message.params or {}).get("requestId")
    is_cancel = message.method == "notifications/cancelled" and isinstance(named, int | str)
    return named if is_cancel else None
