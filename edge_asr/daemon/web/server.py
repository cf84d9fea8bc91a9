"""HTTP for pages and health, and a WebSocket that carries events out and requests in."""

import asyncio
import json
import logging
import socket
import time
from collections import deque
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from ...events import Message
from ..service_settings import WebSettings
from ..services import Host, Service
from . import access
from .client import Client, SharedValue
from .samples import Samples

CLIENT_SCRIPT = "/edge-asr/client.js"
HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
MOST_CONNECTIONS = 64
ADMISSION_SECONDS = 10
KEEP_ALIVE_SECONDS = 1
KERNEL_BUFFER_BYTES = 1 << 16
STATUS_SECONDS = 0.08
REMEMBERED_EVENTS = 60

# The library logs each bad request with a traceback, and requests may hold the token.
_quiet = logging.getLogger(f"{__name__}.library")
_quiet.setLevel(logging.CRITICAL)


class _Connection(web.RequestHandler):
    """aiohttp limits neither the number of connections, nor how long a stranger may keep one."""

    def __init__(self, server: web.Server) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(server, loop=loop, logger=_quiet, access_log=_quiet, keepalive_timeout=KEEP_ALIVE_SECONDS)
        self._server = server

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        super().connection_made(transport)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BUFFER_BYTES)
        seconds = ADMISSION_SECONDS if len(self._server.connections) <= MOST_CONNECTIONS else 0
        self.deadline = asyncio.get_running_loop().call_later(seconds, transport.abort)

    def connection_lost(self, exc: BaseException | None) -> None:
        self.deadline.cancel()
        super().connection_lost(exc)


class Web(Service):
    settings: WebSettings

    def __init__(self, settings: WebSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._clients: set[Client] = set()
        self._dropped = 0
        self._history: deque[Message] = deque(maxlen=REMEMBERED_EVENTS)
        self._shared = SharedValue(host.saved, self._broadcast)
        self._samples = Samples()
        self._status_at = 0.0

    async def start(self) -> None:
        app = web.Application(middlewares=[self._guard])
        app.on_response_prepare.append(self._add_headers)
        app.router.add_get("/ws", self._converse)
        app.router.add_get("/health", self._health)
        app.router.add_get("/edge-asr/samples", self._sample_sentences)
        app.router.add_get("/edge-asr/{name:.*}", access.serving(access.BUILT_IN))
        app.router.add_get("/{name:.*}", access.serving(self.settings.root or access.BUILT_IN))
        await (runner := web.AppRunner(app)).setup()
        assert runner.server
        self._server = runner.server
        self._listener = await asyncio.get_running_loop().create_server(
            lambda: _Connection(self._server), self.settings.host, self.settings.port
        )

    async def close(self) -> None:
        self._listener.close()
        for connection in self._server.connections:
            if connection.transport:
                connection.transport.abort()

    def report(self, message: Message) -> None:
        if message["event"] != "state":
            message = {**message, "time": round(time.time(), 3)}
            self._history.append(message)
        self._broadcast(message)

    def progress(self) -> None:
        if self._clients and time.monotonic() - self._status_at > STATUS_SECONDS:
            self._status_at = time.monotonic()
            self._broadcast({"event": "status", **self.host.status()})

    def health(self) -> dict[str, Any]:
        return {"web_clients": len(self._clients), "web_clients_dropped": self._dropped}

    def _broadcast(self, message: Message) -> None:
        text = json.dumps(message)
        for client in list(self._clients):
            if client.stalled:
                self._clients.discard(client)
                self._dropped += 1
                client.drop()
            else:
                client.send(text)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == CLIENT_SCRIPT:  # It holds nothing private, and pages from other origins load it.
            response = await handler(request)
            response.headers["Access-Control-Allow-Origin"] = "*"
        else:
            access.admit(request, self.settings)
            assert isinstance(request.protocol, _Connection)
            request.protocol.deadline.cancel()
            response = await handler(request)
            if not response.prepared:
                access.welcome(request, response, self.settings)
        return response

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.popall("Server", None)
        response.headers.update(HEADERS)
        response.headers["Content-Security-Policy"] = " ".join(["frame-ancestors 'self'", *self.settings.origins])
        if response.content_type.startswith("text/"):
            response.charset = "utf-8"

    async def _health(self, request: web.Request) -> web.Response:
        health = self.host.health()
        return web.json_response(health, status=HTTPStatus.OK if health["ok"] else HTTPStatus.SERVICE_UNAVAILABLE)

    async def _sample_sentences(self, request: web.Request) -> web.Response:
        return web.json_response(await self._samples.of(self.host.loaded))

    async def _converse(self, request: web.Request) -> web.WebSocketResponse:
        client = Client(request)
        await client.socket.prepare(request)
        client.send(json.dumps({**self.host.state(), "history": list(self._history), "shared": self._shared.current}))
        self._clients.add(client)
        try:
            await client.converse(self.host.requests, {"share": self._shared.replace})
        finally:
            self._clients.discard(client)
        return client.socket
