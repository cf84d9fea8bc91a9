"""YAML as dictionaries, lists and text that knows its line. No scalar is interpreted, so `on` and `010` stay words."""

import difflib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import yaml

from ..errors import ConfigError

MOST_BYTES = 4 << 20
MOST_NODES = 200_000
DEEPEST = 32
PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
YES, NO = ("true", "yes", "on"), ("false", "no", "off")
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


class Lines(Text):
    """It has several lines, or stood on several with no quotes and no > to say that they are one."""


class Items(list["Node"]):
    place: str

    @classmethod
    def at(cls, place: str, items: Iterable["Node"]) -> Self:
        made = cls(items)
        made.place = place
        return made


class Table(dict[Text, "Node"]):
    place: str

    @classmethod
    def at(cls, place: str, entries: Mapping[Any, "Node"]) -> Self:
        made = cls({key if isinstance(key, Text) else Text(key, place): node for key, node in entries.items()})
        made.place = place
        return made


Node = Text | Items | Table


def node_of(data: Any, place: str) -> Node:
    """From Python's own values, among which there may be nodes already."""
    if isinstance(data, Node):
        return data
    if isinstance(data, dict):
        return Table.at(place, {key: node_of(value, place) for key, value in data.items()})
    if isinstance(data, list):
        return Items.at(place, (node_of(item, place) for item in data))
    return Text(data, place, quoted=True) if isinstance(data, str) else Text(json.dumps(data), place)


def fault(node: Node, message: str) -> ConfigError:
    return ConfigError(f"{node.place}: {message}")


def suggestion(name: str, known: Collection[str]) -> str:
    """Words to end a message about an unknown name with."""
    if close := difflib.get_close_matches(name.lower(), known, 1):
        return f"; did you mean '{close[0]}'?"
    return f" (known: {', '.join(known)})" if 0 < len(known) <= 16 else ""


def read_document(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None


def parse(document: bytes, name: str, *, may_be_empty: bool = False) -> Node:
    if len(document) > MOST_BYTES:
        raise ConfigError(f"{name}: a configuration may have {MOST_BYTES >> 20} MB at most")
    try:
        roots = _Composer(document, name).documents()
    except yaml.MarkedYAMLError as error:
        raise ConfigError(_explain(error, document, name)) from None
    except yaml.YAMLError:
        raise ConfigError(f"{name}: this is neither YAML text in UTF-8 nor a bundle") from None
    if len(roots) > 1:
        raise fault(roots[1], "a second YAML document begins here; take out the `---` before it")
    if not roots and not may_be_empty:
        raise ConfigError(f"{name}: the file is empty; give `wake` phrases, `intents`, or both")
    return roots[0] if roots else Table.at(name, {})


def parse_file(path: Path) -> Node:
    """An empty one has no keys."""
    return parse(read_document(path), str(path), may_be_empty=True)


def _explain(error: yaml.MarkedYAMLError, document: bytes, name: str) -> str:
    mark = error.problem_mark or error.context_mark
    assert mark
    line, hint = b"".join(document.splitlines()[mark.line : mark.line + 1]), ""
    if re.match(rb"[ -]*\t", line):
        hint = "; indent with spaces, not tabs"
    elif line.startswith(b"```"):
        hint = "; take out the lines of ``` around it"
    elif "\N{NO-BREAK SPACE}".encode() in b"".join(document.splitlines()[max(mark.line - 1, 0) : mark.line + 1]):
        hint = "; there is a no-break space here, as text from a web page has: type an ordinary one"
    elif re.search(rb"[\[{]|:.*:", line):
        hint = "; put quotes around a sentence that starts with [ or {, or holds a colon"
    return f"{name}, line {mark.line + 1}: not valid YAML: {error.problem}{hint}"


class _Composer:
    """From the parser's events, so that it stops at a limit before the rest has been read."""

    def __init__(self, document: bytes, name: str) -> None:
        self.events, self.name, self.count = yaml.parse(document, PARSER), name, 0
        self.anchors: dict[str | None, tuple[Node, int, int]] = {}  # With the number of its entries, and their depth.
        self.deepest = 0

    def documents(self) -> list[Node]:
        roots = [
            self._node(next(self.events), 0) for event in self.events if isinstance(event, yaml.DocumentStartEvent)
        ]
        return [root for root in roots if not _is_blank(root)]

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _node(self, event: Any, depth: int) -> Node:
        place, first, outer_deepest = f"{self.name}, line {event.start_mark.line + 1}", self.count, self.deepest
        alias = isinstance(event, yaml.AliasEvent)
        if alias and event.anchor not in self.anchors:
            raise ConfigError(f"{place}: aliases need an anchor that ends before them, and *{event.anchor} has none")
        node, size, height = self.anchors[event.anchor] if alias else (Text("", place), 1, 0)
        self.count, self.deepest = self.count + size, depth + height
        if self.count > MOST_NODES or self.deepest > DEEPEST:
            raise ConfigError(f"{place}: with its aliases, the YAML has over {MOST_NODES} entries or is nested over "
                              f"{DEEPEST} deep")  # fmt: skip
        if not alias:
            node = self._content(event, place, depth)
            self.anchors[event.anchor] = node, self.count - first, self.deepest - depth
        self.deepest = max(self.deepest, outer_deepest)
        return node

    def _content(self, event: Any, place: str, depth: int) -> Node:
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            raise ConfigError(f"{place}: tags such as {event.tag} are not read; write the value itself, in quotes")
        if isinstance(event, yaml.ScalarEvent):
            if re.search("[\0\ud800-\udfff]", event.value):
                raise ConfigError(f"{place}: an escape here stands for no character")
            folded = event.start_mark and event.end_mark and event.end_mark.line > event.start_mark.line
            several = "\n" in event.value.strip() if event.style else folded
            return (Lines if several else Text)(event.value, place, quoted=bool(event.style))
        children = self._children(depth)
        if isinstance(event, yaml.SequenceStartEvent):
            return Items.at(place, children)
        table = Table.at(place, {})
        for key in (as_text(child, "a key") for child in children):
            if key in table:
                raise fault(key, f"'{key}' is given twice; put all of it under the first")
            table[key] = next(children)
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
    if keys is None:
        return node
    table = Table.at(node.place, {})
    for typed, value in node.items():
        key = typed if typed in keys else Text(typed.lower(), typed.place)
        if key not in keys:
            raise fault(key, f"unknown key '{typed}' in {what}{suggestion(key, keys)}")
        if key in table:
            raise fault(key, f"'{key}' is given twice; put all of it under the first")
        table[key] = value
    return table


def as_flag(node: Node | None, what: str) -> bool:
    return node is not None and as_choice(node, what, YES + NO) in YES


def as_choice(node: Node, what: str, choices: Collection[str]) -> str:
    text = as_text(node, what)
    if text not in choices and text.lower() not in choices:
        raise fault(node, f"{what} cannot be '{text}'{suggestion(text, choices)}")
    return str(text) if text in choices else text.lower()


def named_path(name: str, folder: Path) -> Path:
    """A path that a configuration in `folder` names. As in a shell, `~name` stays as it is if there is no such user."""
    return folder / os.path.expanduser(name)  # noqa: PTH111


def to_json(node: Node) -> str:
    """Unquoted numbers, `true`, `false` and `null` get their JSON types. `parse` reads the result back the same."""
    if isinstance(node, Text):
        return str(node) if not node.quoted and JSON_LITERAL.fullmatch(node) else json.dumps(node, ensure_ascii=False)
    if isinstance(node, Items):
        return f"[{', '.join(map(to_json, node))}]"
    pairs = (f"{json.dumps(key, ensure_ascii=False)}: {to_json(value)}" for key, value in node.items())
    return f"{{{', '.join(pairs)}}}"
