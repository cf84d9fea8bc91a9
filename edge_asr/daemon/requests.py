"""Requests from clients, as JSON: {"type": "listen", "id": 1}. docs/kiosk.md lists them."""

import asyncio
import json
from collections.abc import Coroutine
from typing import Any

from ..errors import UsageError, described
from ..events import Message
from .background import spawn
from .services import Host, OwnRequests

LONGEST_SPEAKING = 120
LONGEST_SAYING = 1000
MOST_UNANSWERED = 32


def _start(host: Host, request: Any, own: OwnRequests) -> Coroutine[Any, Any, Any] | None:
    """Gives what is left to do, if it takes time."""
    match request:
        case {"type": str(kind)} if kind in own:
            try:
                own[kind](request)
            except ValueError as error:
                raise UsageError(str(error)) from None
        case {"type": "listen" | "press" as kind}:
            host.listen(held=kind == "press")
        case {"type": "release"}:
            host.release()
        case {"type": "cancel"}:
            host.cancel()
        case {"type": "mute", "muted": bool(muted)}:
            host.mute(muted)
        case {"type": "context", "name": str() | None as name}:
            host.set_context(name)
        case {"type": "speaking", "seconds": int(seconds) | float(seconds)} if 0 <= seconds <= LONGEST_SPEAKING:
            host.speaking(seconds)
        case {"type": "volume", "level": int(level) | float(level)} if not isinstance(level, bool):
            host.set_volume(level)
        case {"type": "say", "text": str(text)} if len(text) <= LONGEST_SAYING:
            return host.say(text)
        case {"type": "list", "name": str(name), "values": list() | None as values}:
            return host.replace_list(name, values)
        case {"type": "reload"}:
            return host.reload()
        case _:
            raise UsageError(
                "the types are listen, press, release, cancel, reload, mute (with `muted`), context (with `name`), "
                f"volume (with `level`), say (with `text`, up to {LONGEST_SAYING} letters), "
                f"list (with `name` and `values`) and speaking (with `seconds`, up to {LONGEST_SPEAKING})"
            )
    return None


def _parsed(request: str | bytes | dict[str, Any]) -> Any:
    try:
        return request if isinstance(request, dict) else json.loads(request)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"a request is JSON: {error}") from None


def _failed(reply: Message, error: Exception) -> Message:
    return reply | {"ok": False, "error": described(error)}


class Requests:
    """What can be done at once is, so a mute never waits behind a list that is compiling."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._unanswered: set[asyncio.Task[Message]] = set()

    def answer(self, text: str | bytes | dict[str, Any], own: OwnRequests) -> asyncio.Future[Message]:
        reply: Message = {"event": "reply", "id": None, "ok": True}
        try:
            request = _parsed(text)
            if isinstance(request, dict) and isinstance(request.get("id"), int | str):
                reply["id"] = request["id"]
            if rest := _start(self._host, request, own):
                return self._answer_later(rest, reply)
        except Exception as error:
            reply = _failed(reply, error)
        answered: asyncio.Future[Message] = asyncio.Future()
        answered.set_result(reply)
        return answered

    def _answer_later(self, rest: Coroutine[Any, Any, Any], reply: Message) -> asyncio.Future[Message]:
        async def finish() -> Message:
            try:
                await rest
            except Exception as error:
                return _failed(reply, error)
            return reply

        if len(self._unanswered) >= MOST_UNANSWERED:
            rest.close()
            raise UsageError("too many requests are waiting")
        # A client that leaves must not cut a reload in half.
        return asyncio.shield(spawn(finish(), self._unanswered))
