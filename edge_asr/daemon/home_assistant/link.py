"""One connection to Home Assistant's WebSocket. Whatever goes wrong with it is a LinkError of one line."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any

import aiohttp

from ...errors import MISSHAPEN, ActionError, cause_of
from ...events import Message
from ..background import in_thread, stop
from ..peers import one_line
from ..service_settings import HomeAssistantSettings

MOST_BYTES = 32 << 20  # The states of some ten thousand entities.
SLOW_BYTES = 1 << 16  # The microphone must not wait for more than this to be parsed.
MOST_WAITING_EVENTS = 256
CONNECT_SECONDS = 5
ANSWER_SECONDS = 15
HEARTBEAT_SECONDS = 10
NAMING_ATTRIBUTES = ("friendly_name", "device_class")
SILENT = "Home Assistant does not answer"
CLOSED = "Home Assistant closed the connection"
MALFORMED = "Home Assistant sent a message that cannot be read"


class LinkError(ActionError):
    pass


class AwayError(LinkError):
    """It is down, restarting or hung, and waiting may mend that."""


class RefusedError(LinkError):
    """One request failed, and the connection is sound."""


@contextmanager
def well_formed() -> Iterator[None]:
    """Around code that takes a message's form for granted."""
    try:
        yield
    except MISSHAPEN:
        raise LinkError(MALFORMED) from None


def _slim(part: Message) -> Message:
    """Most of a large message is the attributes of states, which would swell the heap for good."""
    if "entity_id" in part and isinstance(attributes := part.get("attributes"), dict):
        return {"entity_id": part["entity_id"], **{key: attributes.get(key) for key in NAMING_ATTRIBUTES}}
    return part


class Events:
    """What a subscription brings."""

    def __init__(self) -> None:
        self._queue: asyncio.Queue[Message | LinkError] = asyncio.Queue()

    def put(self, item: Message | LinkError) -> None:
        if isinstance(item, LinkError) or self._queue.qsize() < MOST_WAITING_EVENTS:
            self._queue.put_nowait(item)

    def clear(self) -> None:
        """The connection's end, if it is among them, is found again by the next request."""
        self._queue = asyncio.Queue()

    async def next(self) -> Message:
        if isinstance(item := await self._queue.get(), LinkError):
            self.put(item)
            raise item
        return item


class Link:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse, token: str) -> None:
        self._socket, self._token, self._ids = socket, token, itertools.count(1)
        self._waiting: dict[int, Events] = {}
        self._lost: LinkError | None = None
        self.changes = Events()  # Of the subscriptions that were made by `call`, and last as long as the connection.

    def quoted(self, text: object) -> str:
        """Home Assistant's words, fit for the log."""
        return one_line(str(text).replace(self._token, "..."))

    async def _receive(self) -> Message:
        frame = await self._socket.receive()
        if frame.type == aiohttp.WSMsgType.TEXT:
            with well_formed():
                parse = partial(json.loads, frame.data, object_hook=_slim)
                return dict(await in_thread(parse) if len(frame.data) > SLOW_BYTES else parse())
        if getattr(frame.data, "code", None) == aiohttp.WSCloseCode.MESSAGE_TOO_BIG:
            raise LinkError(f"Home Assistant sent a message of over {MOST_BYTES >> 20} MB")
        if frame.type == aiohttp.WSMsgType.BINARY or isinstance(frame.data, aiohttp.WebSocketError):
            raise LinkError(MALFORMED)
        hung = isinstance(self._socket.exception(), TimeoutError)
        raise AwayError(SILENT if hung else CLOSED)

    async def send(self, message: Message | bytes) -> None:
        try:
            await (self._socket.send_bytes(message) if isinstance(message, bytes) else self._socket.send_json(message))
        except (OSError, aiohttp.ClientError):
            raise self._lost or AwayError(CLOSED) from None

    async def log_in(self) -> None:
        if (await self._receive()).get("type") != "auth_required":
            raise LinkError("what answers at `url` is no Home Assistant")
        await self.send({"type": "auth", "access_token": self._token})
        if (await self._receive()).get("type") != "auth_ok":
            raise LinkError("Home Assistant refuses the token; make a long-lived access token in your profile")

    async def read(self) -> None:
        """Hands each message to whoever waits for it, and in the end the reason for the end."""
        try:
            while True:
                message = await self._receive()
                with well_formed():
                    if events := self._waiting.get(message["id"]):
                        events.put(message)
                    elif message.get("type") == "event":
                        self.changes.put(message)
        except LinkError as error:
            self._lost = error
            for events in (*self._waiting.values(), self.changes):
                events.put(error)

    async def _request(self, number: int, events: Events, request: Message) -> Any:
        if self._lost:
            raise self._lost
        self._waiting[number] = events
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self.send({"id": number, **request})
                answer = await events.next()
        except TimeoutError:
            raise AwayError(SILENT) from None
        with well_formed():
            if not answer["success"]:
                error = answer["error"]
                advice = "the token must be an administrator's" if error["code"] == "unauthorized" else error["message"]
                raise RefusedError(f"Home Assistant refuses {request['type']}: {self.quoted(advice)}")
            return answer.get("result")

    async def call(self, kind: str, **fields: Any) -> Any:
        try:
            return await self._request(number := next(self._ids), Events(), {"type": kind, **fields})
        finally:
            self._waiting.pop(number, None)

    async def call_or(self, default: Any, kind: str, **fields: Any) -> Any:
        """For what an older or a leaner Home Assistant lacks."""
        try:
            return await self.call(kind, **fields)
        except RefusedError:
            return default

    @asynccontextmanager
    async def subscription(self, kind: str, **fields: Any) -> AsyncIterator[Events]:
        """Its end also cancels a pipeline's run."""
        try:
            await self._request(number := next(self._ids), events := Events(), {"type": kind, **fields})
            yield events
        finally:
            self._waiting.pop(number, None)
            with suppress(LinkError, TimeoutError):
                ending = {"id": next(self._ids), "type": "unsubscribe_events", "subscription": number}
                await asyncio.wait_for(self.send(ending), 0.1)


def _unreachable(error: Exception) -> str:
    """aiohttp's own words quote the URL, which may be a secret."""
    if isinstance(error, TimeoutError):
        return SILENT
    if isinstance(error, aiohttp.ClientSSLError):
        cause = "its certificate is not trusted for that name, or it does not speak HTTPS"
    elif isinstance(error, aiohttp.ClientResponseError):
        cause = f"`url` gives the status {error.status}"
    elif isinstance(error, OSError) and error.errno:
        cause = cause_of(error) if error.errno > 0 else "the name in `url` is not found"
    else:
        cause = "what answers at `url` does not speak its protocol"
    return f"Home Assistant cannot be reached: {cause}"


async def _refuse_redirect(*_: object) -> None:
    raise LinkError("`url` redirects, and the token is not sent elsewhere; give Home Assistant's own address")


@asynccontextmanager
async def connect(settings: HomeAssistantSettings) -> AsyncIterator[Link]:
    watcher = aiohttp.TraceConfig()
    watcher.on_request_redirect.append(_refuse_redirect)
    async with aiohttp.ClientSession(trace_configs=[watcher]) as session:  # Its end drops the socket with no wait.
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                socket = await session.ws_connect(
                    f"{settings.url}/api/websocket", heartbeat=HEARTBEAT_SECONDS, max_msg_size=MOST_BYTES
                )
                await (link := Link(socket, settings.token)).log_in()
        except (OSError, aiohttp.ClientError) as error:
            raise AwayError(_unreachable(error)) from None
        reading = asyncio.create_task(link.read())
        try:
            yield link
        finally:
            await stop(reading)
