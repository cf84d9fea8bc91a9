"""`{room}` in an action's text. A value is put in once, as text, and never read again."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any

from ...config.tree import Node, fault, suggestion

Message = dict[str, Any]  # An event, as it is printed.
FIELDS = ("event", "intent", "phrase", "reason", "text", "confidence")
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{(\w+)\}")


def check(text: str, node: Node, slots: Collection[str]) -> str:
    for _, name in PLACEHOLDER.findall(text):
        if name and name not in slots and name not in FIELDS:
            known = [*slots, *FIELDS]
            raise fault(
                node, f"{{{name}}} is no slot{suggestion(name, known)}. For the text itself, write {{{{{name}}}}}"
            )
    return str(text)


def _value(name: str, message: Message) -> Any:
    """A slot that was not said is None."""
    return message.get("slots", {}).get(name, message.get(name) if name in FIELDS else None)


def fill(template: str, message: Message, escape: Callable[[str], str] = str) -> str:
    def replace(match: re.Match[str]) -> str:
        if match[1]:
            return f"{{{match[1]}}}"
        value = _value(match[2], message)
        return escape("" if value is None else value if isinstance(value, str) else json.dumps(value))

    return PLACEHOLDER.sub(replace, template)


def fill_json(template: Any, message: Message) -> Any:
    """Text that is one placeholder and nothing else keeps the value's type."""
    if isinstance(template, dict):
        return {key: fill_json(value, message) for key, value in template.items()}
    if isinstance(template, list):
        return [fill_json(value, message) for value in template]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    return _value(whole[2], message) if whole and whole[2] else fill(template, message)
