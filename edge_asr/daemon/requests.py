"""Requests from clients, as JSON: {"type": "listen", "id": 1}. docs/kiosk.md lists them."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from ..errors import UsageError, described
from ..events import Message
from .background import spawn
from .services import Host

LONGEST_SPEAKING = 120
LONGEST_SAYING = 1000
MOST_UNANSWERED = 32

OwnRequests = Mapping[str, Callable[[dict[str, Any]], None]]  # A service's own, by type.


def _start(host: Host, request: Any, own: OwnRequests) -> Coroutine[Any, Any, Any] | None:
    """Gives what is left to do, if it takes time."""
    match request:
        case {"type": str(kind)} if kind in own:
            own[kind](request)
        case {"type": "listen" | "press" as kind}:
            host.listen(held=kind == "press")
        case {"type": "release"}:
            host.dialogue.stream.recognizer.release()
        case {"type": "cancel"}:
            host.dialogue.cancel()
            host.playback.interrupt()
        case {"type": "mute", "muted": bool(muted)}:
            host.mute(muted)
        case {"type": "context", "name": str() | None as name}:
            host.dialogue.set_context(name)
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


def _parsed(request: str | bytes) -> Any:
    try:
        return json.loads(request)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"a request is JSON: {error}") from None


class Requests:
    """What can be done at once is, so a mute never waits behind a list that is compiling."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._unanswered: set[asyncio.Task[None]] = set()

    def answer(self, text: str | bytes, send: Callable[[Message], object], own: OwnRequests | None = None) -> None:
        """`send` gets the reply, now or later. A client that leaves meanwhile does not cut a reload in half."""
        reply: Message = {"event": "reply", "id": None, "ok": True}

        async def finish(rest: Coroutine[Any, Any, Any]) -> None:
            try:
                await rest
            except Exception as error:
                reply.update(ok=False, error=described(error))
            send(reply)

        try:
            request = _parsed(text)
            if isinstance(request, dict) and isinstance(request.get("id"), int | str):
                reply["id"] = request["id"]
            if rest := _start(self._host, request, own or {}):
                if len(self._unanswered) < MOST_UNANSWERED:
                    spawn(finish(rest), self._unanswered)
                    return
                rest.close()
                raise UsageError("too many requests are waiting")
        except Exception as error:
            reply.update(ok=False, error=described(error))
        self._host.show_state()
        send(reply)
