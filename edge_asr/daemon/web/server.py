"""HTTP for pages and health, and a WebSocket that carries events out and requests in."""

import asyncio
import json
import logging
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from ..actions.placeholders import Message
from ..background import in_thread
from ..network_settings import WebSettings
from . import access, files

SOCKET_PATH = "/ws"
MOST_CONNECTIONS = 64
MOST_REQUEST_BYTES = 1 << 20
MOST_UNSENT_BYTES = 1 << 19
KERNEL_BUFFER_BYTES = 1 << 16

# The library logs each failed handshake with a traceback, and requests may hold the token.
_quiet = logging.getLogger(f"{__name__}.library")
_quiet.setLevel(logging.CRITICAL)


class Web:
    def __init__(
        self,
        settings: WebSettings,
        greeting: Callable[[], Message],
        health: Callable[[], dict[str, Any]],
        control: Callable[[str | bytes], Awaitable[Message]],
    ) -> None:
        self.settings, self._greeting, self._health, self._control = settings, greeting, health, control
        self.clients: set[ServerConnection] = set()
        self._connections: set[ServerConnection] = set()
        self.dropped = 0

    async def start(self) -> None:
        connections = self._connections

        class Counted(ServerConnection):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                connections.add(self)
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BUFFER_BYTES)
                if len(connections) > MOST_CONNECTIONS:
                    self.transport.abort()

            def connection_lost(self, exc: Exception | None) -> None:
                connections.discard(self)
                super().connection_lost(exc)

        self._server = await serve(
            self._converse, self.settings.host, self.settings.port, process_request=self._answer,
            create_connection=Counted, max_size=MOST_REQUEST_BYTES, max_queue=4, compression=None, server_header=None,
            logger=_quiet,
        )  # fmt: skip

    async def close(self) -> None:
        self._server.server.close()
        for connection in list(self._connections):
            connection.transport.abort()

    def report(self, message: Message) -> None:
        stalled = [client for client in self.clients if client.transport.get_write_buffer_size() > MOST_UNSENT_BYTES]
        for client in stalled:
            self.clients.discard(client)
            client.transport.abort()
            self.dropped += 1
        broadcast(self.clients, json.dumps(message))

    def _response(self, status: HTTPStatus, body: bytes, kind: str = "text/plain; charset=utf-8") -> Response:
        headers = {
            "Content-Type": kind,
            "Content-Length": str(len(body)),
            "Connection": "close",
            "Cache-Control": "no-cache",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Content-Security-Policy": " ".join(["frame-ancestors 'self'", *self.settings.origins]),
        }
        return Response(status, status.phrase, Headers(headers), body)

    async def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        path = urlsplit(request.path).path
        # The client script holds nothing private, and pages from other origins load it.
        if path != files.CLIENT and (refusal := access.refusal(request, self.settings)):
            return self._response(refusal[0], f"{refusal[1]}\n".encode())
        if path == SOCKET_PATH:
            return None
        if path == "/health":
            health = self._health()
            status = HTTPStatus.OK if health["ok"] else HTTPStatus.SERVICE_UNAVAILABLE
            response = self._response(status, json.dumps(health).encode(), "application/json")
        elif page := await in_thread(lambda: files.read_page(path, self.settings.root)):
            response = self._response(HTTPStatus.OK, *page)
        else:
            return self._response(HTTPStatus.NOT_FOUND, b"there is no such page\n")
        if path == files.CLIENT:
            response.headers["Access-Control-Allow-Origin"] = "*"
            return response
        for origin in request.headers.get_all("Origin"):
            response.headers["Access-Control-Allow-Origin"] = origin
        if self.settings.token:
            response.headers["Set-Cookie"] = f"{access.cookie(self.settings)}; HttpOnly; SameSite=Strict; Path=/"
        return response

    async def _converse(self, client: ServerConnection) -> None:
        self.clients.add(client)
        try:
            with suppress(ConnectionClosed):
                await client.send(json.dumps(self._greeting()))
                async for request in client:
                    await client.send(json.dumps(await self._control(request)))
                    await asyncio.sleep(0)  # A flood of requests must not hold up the audio.
        finally:
            self.clients.discard(client)
