"""The pages' WebSockets: each one's two directions, and the value that they share."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import WSMsgType, web

from ...errors import UsageError
from ...events import Message
from ..background import spawn, stop
from ..requests import OwnRequests, Requests
from ..saved_state import SavedState

MOST_REQUEST_BYTES = 1 << 20
MOST_UNSENT_BYTES = 1 << 19
PING_SECONDS = 20

MOST_BYTES = 1 << 16
LAST_REVISION = 2**53 - 1  # JavaScript counts no further.


class Client:
    def __init__(self, request: web.Request) -> None:
        self._request = request
        self.socket = web.WebSocketResponse(max_msg_size=MOST_REQUEST_BYTES, compress=False, heartbeat=PING_SECONDS)
        self._unsent: asyncio.Queue[str] = asyncio.Queue()
        self._unsent_bytes = 0

    @property
    def stalled(self) -> bool:
        return self._unsent_bytes > MOST_UNSENT_BYTES

    def send(self, text: str) -> None:
        self._unsent_bytes += len(text)
        self._unsent.put_nowait(text)

    def drop(self) -> None:
        if transport := self._request.transport:
            transport.abort()

    async def converse(self, requests: Requests, own: OwnRequests) -> None:
        """Until the socket closes. Requests run side by side, so that `mute` never waits for a list to compile."""
        writing = spawn(self._write())
        try:
            async for frame in self.socket:
                if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    requests.answer(frame.data, lambda reply: self.send(json.dumps(reply)), own)
                    await asyncio.sleep(0)  # A flood of requests must not hold up the audio.
                    await self._unsent.join()
        finally:
            await stop(writing)

    async def _write(self) -> None:
        while True:
            text = await self._unsent.get()
            self._unsent_bytes -= len(text)
            with suppress(ConnectionError):
                await self.socket.send_str(text)
            self._unsent.task_done()


class SharedValue:
    def __init__(self, saved: SavedState, broadcast: Callable[[Message], None]) -> None:
        self._saved, self._broadcast = saved, broadcast

    @property
    def current(self) -> Message:
        revision, value, changed_at = self._saved.get("shared") or (0, None, time.time())
        return {"revision": revision, "value": value, "age": round(max(time.time() - changed_at, 0), 3)}

    def replace(self, request: dict[str, Any]) -> None:
        """Pages that hear the same command offer the same revision, so it counts once."""
        revision, value = request.get("revision"), request.get("value")
        usable = False
        with suppress(ValueError):  # Python reads NaN, which pages cannot.
            usable = len(json.dumps(value, allow_nan=False)) <= MOST_BYTES
        if not usable or type(revision) is not int or revision > LAST_REVISION:
            raise UsageError(f"share takes a whole `revision`, and a `value` of up to {MOST_BYTES >> 10} KB")
        if revision <= self.current["revision"]:
            raise UsageError("another page has changed the value first")
        self._saved.set("shared", [revision, value, time.time()])
        self._broadcast({"event": "shared", **self.current})
