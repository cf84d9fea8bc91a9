"""The shapes that a key's value can have. Each reads a node, naming any fault, and has its JSON Schema."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from ..errors import ConfigError
from .tree import NO, YES, Lines, Node, Table, Text, as_choice, as_flag, as_items, as_table, as_text, fault, to_json

Schema = dict[str, Any]
DEFINITIONS: Schema = {}  # The parts that several keys use.

log = logging.getLogger(__name__)


@dataclass
class Shape:
    read: Callable[[Node, str], Any]  # Its second argument names the node in a message.
    schema: Schema


def _defined(name: str, schema: Schema) -> Schema:
    DEFINITIONS[name] = schema
    return {"$ref": f"#/$defs/{name}"}


def words(called: str = "") -> Shape:
    """Gives a `Text`, which knows its line. An editor takes on, no and 010 for other types, but they stay words."""
    schema = _defined("text", {"type": ["string", "number", "boolean"]})
    return Shape(lambda node, what: as_text(node, called or what), schema)


def number(low: float, high: float, places: int = 3) -> Shape:
    """Gives a float, or with no `places` an int."""

    def read(node: Node, what: str) -> float:
        with suppress(InvalidOperation):
            value = Decimal(as_text(node, what))
            if low <= value <= high and value == round(value, places):
                return float(value) if places else int(value)
        kind, decimals = ("a number", f", with at most {places} decimals") if places else ("a whole number", "")
        raise fault(node, f"{what} must be {kind} from {low} to {high}{decimals}, not '{node}'")

    return Shape(read, {"type": "number" if places else "integer", "minimum": low, "maximum": high})


def choice(*choices: str) -> Shape:
    flags = [flag for flag, names in ((True, YES), (False, NO)) if set(names) & set(choices)]
    return Shape(partial(as_choice, choices=choices), {"enum": [*choices, *flags]})  # An editor reads `off` as false.


def unread(shape: Shape) -> Shape:
    """Gives the node itself, for a reader that needs to know more than the file says."""
    return Shape(lambda node, _: node, shape.schema)


def many(item: Shape) -> Shape:
    """Gives a list. One entry stands for a list of one, and empty entries are passed over."""

    def read(node: Node, what: str) -> list[Any]:
        if isinstance(node, Lines) or (isinstance(node, Text) and not node.quoted and ", " in node):
            advice = "put each of several on a line that begins with -, or quotes around one"
            log.warning("%s", fault(node, f"'{' '.join(node.split())[:60]}' is taken for one entry; {advice}"))
        return [item.read(entry, what) for entry in as_items(node)]

    one = [item.schema, {"type": "null"}]
    return Shape(read, {"anyOf": [*one, {"type": "array", "items": {"anyOf": one}}]})


def named(value: Shape, called: str = "") -> Shape:
    """A table whose keys the user chooses. Gives a dictionary. A value is `called` such as "the list '{}'"."""

    def read(node: Node, what: str) -> dict[Any, Any]:
        return {name: value.read(entry, called.format(name) or what) for name, entry in as_table(node, what).items()}

    return Shape(read, {"type": ["object", "null"], "additionalProperties": value.schema})


def either(short: Shape, long: Shape, is_long: Callable[[Table], bool] = lambda _: True) -> Shape:
    """A short form, or a long one: a table, which `is_long` may ask more of."""

    def read(node: Node, what: str) -> Any:
        all_left_out = "enum" in short.schema and not as_items(node)  # As when its lines are commented out.
        return (long if (is_long(node) if isinstance(node, Table) else all_left_out) else short).read(node, what)

    return Shape(read, {"anyOf": [short.schema, long.schema]})


def by_name(value: Shape) -> Shape:
    """One for all, or a table. It can be read only once the names are known."""
    return unread(either(value, named(value)))


@dataclass(frozen=True)
class Key:
    shape: Shape
    means: str = ""  # For an editor to show.
    default: Any = None
    required: bool = False

    @property
    def schema(self) -> Schema:
        notes = {"description": self.means} if self.means else {}
        return notes | self.shape.schema | ({} if self.default in (None, [], {}) else {"default": self.default})


class Entries(dict[str, Any]):
    """What was read under `Keys`. It holds the keys that were given, and `[]` answers for the others with defaults."""

    def __init__(self, keys: dict[str, Key], node: Node, nodes: dict[Any, Node]) -> None:
        super().__init__({str(name): keys[name].shape.read(value, f"`{name}`") for name, value in nodes.items()})
        self._keys, self.node, self.nodes = keys, node, nodes

    def __missing__(self, name: str) -> Any:
        return self._keys[name].default

    def fault(self, name: str, message: str) -> ConfigError:
        """At the line of a key, or of the table if the key is not given."""
        return fault(self.nodes.get(name, self.node), message)


class Keys(Shape):
    """A table of known keys, in any letter case. Gives `Entries`. One that several keys use has a `name`."""

    def __init__(self, keys: dict[str, Key], name: str = "", what: str = "") -> None:
        self.keys, self.what, self._required = keys, what, [own for own, key in keys.items() if key.required]
        schema = {
            **({"type": "object", "required": self._required} if self._required else {"type": ["object", "null"]}),
            "additionalProperties": False,
            "properties": {own: key.schema for own, key in keys.items()},
        }
        super().__init__(self._read, _defined(name, schema) if name else schema)

    def only(self, *names: str) -> "Keys":
        return Keys({name: self.keys[name] for name in names}, what=self.what)

    def _read(self, node: Node, what: str) -> Entries:
        nodes = as_table(node, what := self.what or what, self.keys)
        if missing := [f"`{name}`" for name in self._required if name not in nodes]:
            raise fault(node, f"{what} needs {' and '.join(missing)}")
        return Entries(self.keys, node, nodes)


WORDS = words()
FLAG = Shape(as_flag, _defined("flag", {"enum": [True, False, *YES, *NO]}))
JSON = Shape(lambda node, _: to_json(node), {})  # Any value, as JSON text.
IGNORED = Key(unread(JSON), "Home Assistant's. It has no effect.")  # Nor has it a row in the manual.
PORT = number(1, 65535, places=0)
SECRET_SOURCE = Keys(
    {"file": Key(WORDS, "A file that holds it."), "credential": Key(WORDS, "The name of a systemd credential.")},
    name="secret",
)
SECRET = unread(either(WORDS, SECRET_SOURCE))
