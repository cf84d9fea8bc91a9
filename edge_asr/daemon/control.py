"""Requests from clients, as JSON: {"type": "listen", "id": 1}. docs/kiosk.md lists them."""

import json
from typing import Any, Protocol

from ..errors import EdgeAsrError
from .actions.placeholders import Message
from .dialogue import Dialogue

LONGEST_SPEAKING = 120


class Controlled(Protocol):
    dialogue: Dialogue

    async def reload(self) -> None: ...
    async def replace_list(self, name: str, values: list[Any] | None) -> None: ...
    def show_state(self) -> None: ...


async def _carry_out(daemon: Controlled, request: Any) -> None:
    dialogue = daemon.dialogue
    match request:
        case {"type": "listen" | "press" as kind}:
            dialogue.listen(held=kind == "press")
        case {"type": "release"}:
            dialogue.ear.recognizer.release()
        case {"type": "cancel"}:
            dialogue.cancel()
        case {"type": "mute", "muted": bool(muted)}:
            dialogue.mute(muted)
        case {"type": "context", "name": str() | None as name}:
            dialogue.set_context(name)
        case {"type": "speaking", "seconds": int(seconds) | float(seconds)} if 0 <= seconds <= LONGEST_SPEAKING:
            dialogue.speaking(seconds)
        case {"type": "list", "name": str(name), "values": list() | None as values}:
            await daemon.replace_list(name, values)
        case {"type": "reload"}:
            await daemon.reload()
        case _:
            raise ValueError(
                "the types are listen, press, release, cancel, reload, mute (with `muted`), context (with `name`), "
                f"list (with `name` and `values`) and speaking (with `seconds`, up to {LONGEST_SPEAKING})"
            )


async def answer(daemon: Controlled, text: str | bytes) -> Message:
    reply: Message = {"event": "reply", "id": None, "ok": True}
    try:
        request = json.loads(text)
        if isinstance(request, dict) and isinstance(request.get("id"), int | str):
            reply["id"] = request["id"]
        await _carry_out(daemon, request)
    except (ValueError, RecursionError, EdgeAsrError) as error:
        reply |= {"ok": False, "error": str(error)}
    daemon.show_state()
    return reply
