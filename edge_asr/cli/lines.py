"""An event as a line for a person."""

import os
from typing import Any

from .output import meaning_text
from .status import printable

BOLD, DIM = 1, 2
COLOURS = {"wake": 36, "command": 32, "confirm": 35, "rejected": 33, "cancelled": 33}


def styled(text: str, style: int) -> str:
    return printable(text) if os.environ.get("NO_COLOR") else f"\x1b[{style}m{printable(text)}\x1b[0m"


def readable(event: dict[str, Any]) -> str:
    kind = event["event"]
    if "intent" in event:
        what = styled(event["intent"], BOLD) + printable(meaning_text("", event["slots"]))
    elif kind == "wake":
        what = printable(event["phrase"])
    else:
        what = event["reason"].replace("_", " ") + printable(f"; nearest: {event['text']}" if event["text"] else "")
    others = (
        "\n" + styled(f"{'or':>19}  {meaning_text(one['intent'], one['slots'])}  ({one['confidence']:.2f})", DIM)
        for one in event.get("alternatives", ())[kind == "command" :]
    )
    confidence = styled(f"({event['confidence']:.2f})", DIM)
    return f"{event['start']:7.2f} s  {styled(f'{kind:10}', COLOURS[kind])}{what}  {confidence}" + "".join(others)
