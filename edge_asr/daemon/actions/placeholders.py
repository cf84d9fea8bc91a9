"""`{room}` in an action's text. A value is put in once, as text, and never read again."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from ...config.tree import Node, fault, suggestion
from ...events import Message, changed_where

FIELDS = ("event", "intent", "phrase", "reason", "text", "written", "confidence")
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{(\w+)((?:\.\w+)*)\}")
Path = tuple[str, ...]  # A slot or a field, and the way into its tables and lists.


def _value(path: Path, message: Message) -> Any:
    """What was not said is None."""
    value = message.get("slots", {}).get(path[0], message.get(path[0]) if path[0] in FIELDS else None)
    for step in path[1:]:
        entries = {str(at): item for at, item in enumerate(value)} if isinstance(value, list) else value
        value = entries.get(step) if isinstance(entries, dict) else None
    return value


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


@dataclass(frozen=True, repr=False)
class Template:
    parts: tuple[str | Path, ...]

    @classmethod
    def read(cls, text: str, node: Node, slots: Collection[str]) -> Self:
        parts: list[str | Path] = []
        at, known = 0, [*slots, *FIELDS]
        for match in PLACEHOLDER.finditer(text):
            escaped, name, steps = match.groups()
            if name and name not in known and not steps:
                hint = f"{suggestion(name, known)}. For the text itself, write {{{{{name}}}}}"
                raise fault(node, f"{{{name}}} is no slot{hint}")
            if escaped or name in known:  # Any other, such as {sys.argv}, is a program's own text.
                parts += [text[at : match.start()], f"{{{escaped}}}" if escaped else (name, *steps.split(".")[1:])]
                at = match.end()
        return cls(tuple(part for part in (*parts, text[at:]) if part))

    @property
    def is_fixed(self) -> bool:
        return all(isinstance(part, str) for part in self.parts)

    def with_values_as(self, filler: str) -> str:
        return "".join(part if isinstance(part, str) else filler for part in self.parts)

    def fill(self, message: Message, shown: Callable[[Any], str] = as_text) -> str:
        return "".join(part if isinstance(part, str) else shown(_value(part, message)) for part in self.parts)

    def value(self, message: Message) -> Any:
        """One placeholder and nothing else keeps the value's type."""
        match self.parts:
            case [tuple(path)]:
                return _value(path, message)
        return self.fill(message)

    @cached_property
    def _is_json(self) -> bool:
        try:
            return isinstance(json.loads(self.with_values_as("1")), dict | list | str)
        except (ValueError, RecursionError):
            return False

    def fill_text_or_json(self, message: Message) -> str:
        """Where the text around them is JSON, values can neither end a string nor add to the structure."""
        if not self._is_json:
            return self.fill(message)
        filled, in_string = "", False
        for part in self.parts:
            if isinstance(part, str):
                filled += part
                in_string ^= re.sub(r"\\.", "", part).count('"') % 2 == 1
            elif in_string:
                filled += json.dumps(as_text(_value(part, message)), ensure_ascii=False)[1:-1]
            else:
                filled += json.dumps(_value(part, message), ensure_ascii=False)
        return filled


def fill_json(tree: Any, message: Message) -> bytes:
    """None stands for the event itself."""
    filled = changed_where(tree, lambda part: isinstance(part, Template), lambda text: text.value(message))
    return json.dumps(message if tree is None else filled).encode()
