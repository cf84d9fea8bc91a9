"""YAML as dictionaries, lists and text that knows its line. No scalar is interpreted, so `on` and `010` stay words."""

import difflib
import json
import re
from collections.abc import Collection
from decimal import Decimal, InvalidOperation
from typing import Any, Self

import yaml

from ..errors import ConfigError

MOST_BYTES = 4 << 20
MOST_NODES = 300_000
DEEPEST = 32
JSON_LITERAL = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")


class Text(str):
    place: str
    quoted: bool

    def __new__(cls, value: str, place: str, quoted: bool = False) -> Self:
        text = super().__new__(cls, value)
        text.place, text.quoted = place, quoted
        return text

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, bool]]:
        return type(self), (str(self), self.place, self.quoted)


class Items(list["Node"]):
    place: str


class Table(dict[Text, "Node"]):
    place: str


Node = Text | Items | Table


def fault(node: Node, message: str) -> ConfigError:
    return ConfigError(f"{node.place}: {message}")


def suggestion(name: str, known: Collection[str]) -> str:
    """Words to end a message about an unknown name with."""
    if close := difflib.get_close_matches(name.lower(), known, 1):
        return f"; did you mean '{close[0]}'?"
    return f" (known: {', '.join(known)})" if 0 < len(known) <= 16 else ""


def parse(document: bytes, name: str) -> Node:
    if len(document) > MOST_BYTES:
        raise ConfigError(f"{name}: a configuration may have {MOST_BYTES >> 20} MB at most")
    try:
        root = yaml.compose(document, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise ConfigError(_explain(error, name)) from None
    except yaml.YAMLError:
        raise ConfigError(f"{name}: this is neither YAML text in UTF-8 nor a bundle") from None
    except RecursionError:
        raise ConfigError(f"{name}: the YAML is nested more than {DEEPEST} deep") from None
    if root is None:
        raise ConfigError(f"{name}: the file is empty; give `wake` phrases, `intents`, or both")
    return _Converter(name).convert(root, 0)


def _explain(error: yaml.MarkedYAMLError, name: str) -> str:
    mark = error.problem_mark or error.context_mark
    assert mark
    line = (mark.get_snippet() or "").split("\n")[0]
    if "\\t" in str(error.problem):
        hint = "; indent with spaces, not tabs"
    else:
        hint = (
            "; put quotes around a sentence that starts with [ or {, or holds a colon"
            if re.search(r"[\[{]", line)
            else ""
        )
    return f"{name}, line {mark.line + 1}: not valid YAML: {error.problem}{hint}"


class _Converter:
    def __init__(self, name: str) -> None:
        self.name, self.count = name, 0

    def convert(self, node: yaml.Node, depth: int) -> Node:
        place = f"{self.name}, line {node.start_mark.line + 1}"
        self.count += 1
        if self.count > MOST_NODES or depth > DEEPEST:
            raise ConfigError(f"{place}: with its aliases, the YAML has over {MOST_NODES} entries or {DEEPEST} levels")
        if isinstance(node, yaml.ScalarNode):
            if re.search("[\0\ud800-\udfff]", node.value):
                raise ConfigError(f"{place}: an escape here stands for no character")
            return Text(node.value, place, quoted=bool(node.style))
        converted = (
            Items(self.convert(item, depth + 1) for item in node.value)
            if isinstance(node, yaml.SequenceNode)
            else self._table(node, depth)
        )
        converted.place = place
        return converted

    def _table(self, node: yaml.Node, depth: int) -> Table:
        table = Table()
        for key_node, value in node.value:
            key = as_text(self.convert(key_node, depth + 1), "a key")
            if key in table:
                raise fault(key, f"'{key}' is given twice")
            table[key] = self.convert(value, depth + 1)
        return table


def _is_blank(node: Node | None) -> bool:
    return node is None or (isinstance(node, Text) and not node.quoted and node in ("", "~", "null"))


def as_text(node: Node, what: str) -> Text:
    if not isinstance(node, Text):
        raise fault(node, f"{what} must be text; if it starts with [ or {{, or holds a colon, put quotes around it")
    return node


def as_items(node: Node | None) -> list[Node]:
    """One entry stands for a list of one, and empty entries are passed over."""
    return [item for item in (node if isinstance(node, Items) else [node]) if item is not None and not _is_blank(item)]


def as_table(node: Node | None, what: str, keys: Collection[str] | None = None) -> dict[Any, Node]:
    if node is None or _is_blank(node):
        return {}
    if not isinstance(node, Table):
        raise fault(node, f"{what} must hold `name: value` entries")
    for key in node:
        if keys is not None and key not in keys:
            raise fault(key, f"unknown key '{key}' in {what}{suggestion(key, keys)}")
    return node


def as_number(node: Node, what: str, low: float, high: float, places: int = 3) -> Decimal:
    try:
        number = Decimal(as_text(node, what))
        if low <= number <= high and number == round(number, places):
            return number
    except InvalidOperation:
        pass
    kind = (
        f"a number from {low} to {high}, with at most {places} decimals"
        if places
        else f"a whole number from {low} to {high}"
    )
    raise fault(node, f"{what} must be {kind}, not '{node}'")


def as_flag(node: Node | None, what: str) -> bool:
    return node is not None and as_choice(node, what, ("true", "yes", "on", "false", "no", "off")) in (
        "true",
        "yes",
        "on",
    )


def as_choice(node: Node, what: str, choices: Collection[str]) -> str:
    text = as_text(node, what)
    if text not in choices and text.lower() not in choices:
        raise fault(node, f"{what} cannot be '{text}'{suggestion(text, choices)}")
    return str(text) if text in choices else text.lower()


def to_json(node: Node) -> str:
    """Unquoted numbers, `true`, `false` and `null` get their JSON types. `parse` reads the result back the same."""
    if isinstance(node, Text):
        return str(node) if not node.quoted and JSON_LITERAL.fullmatch(node) else json.dumps(node, ensure_ascii=False)
    if isinstance(node, Items):
        return f"[{', '.join(map(to_json, node))}]"
    pairs = (f"{json.dumps(key, ensure_ascii=False)}: {to_json(value)}" for key, value in node.items())
    return f"{{{', '.join(pairs)}}}"
