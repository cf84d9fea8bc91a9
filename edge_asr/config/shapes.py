"""The shapes that a key's value can have. Each reads a node, naming any fault, and gives its JSON Schema."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from typing import Any

from ..errors import ConfigError
from .tree import NO, YES, Node, Table, as_choice, as_flag, as_items, as_table, as_text, fault, to_json

Schema = dict[str, Any]


class Shape(ABC):
    @abstractmethod
    def read(self, node: Node, what: str) -> Any:
        """`what` names the node in a message."""

    @abstractmethod
    def schema(self, shared: Schema) -> Schema:
        """Parts that several keys use are put into `shared`, which becomes `$defs`."""


@dataclass(frozen=True)
class Words(Shape):
    """Gives a `Text`, which knows its line."""

    what: str = ""

    def read(self, node: Node, what: str) -> Any:
        return as_text(node, self.what or what)

    def schema(self, shared: Schema) -> Schema:
        # An editor takes on, no and 010 for other types. They stay words.
        shared["text"] = {"type": ["string", "number", "boolean"]}
        return {"$ref": "#/$defs/text"}


@dataclass(frozen=True)
class Number(Shape):
    """Gives a float, or with no `places` an int."""

    low: float
    high: float
    places: int = 3

    def read(self, node: Node, what: str) -> Any:
        with suppress(InvalidOperation):
            number = Decimal(as_text(node, what))
            if self.low <= number <= self.high and number == round(number, self.places):
                return float(number) if self.places else int(number)
        kind = "a number" if self.places else "a whole number"
        places = f", with at most {self.places} decimals" if self.places else ""
        raise fault(node, f"{what} must be {kind} from {self.low} to {self.high}{places}, not '{node}'")

    def schema(self, shared: Schema) -> Schema:
        return {"type": "number" if self.places else "integer", "minimum": self.low, "maximum": self.high}


class Flag(Shape):
    def read(self, node: Node, what: str) -> Any:
        return as_flag(node, what)

    def schema(self, shared: Schema) -> Schema:
        shared["flag"] = {"enum": [True, False, *YES, *NO]}
        return {"$ref": "#/$defs/flag"}


class Choice(Shape):
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def read(self, node: Node, what: str) -> Any:
        return as_choice(node, what, self.choices)

    def schema(self, shared: Schema) -> Schema:
        flags = [flag for flag, words in ((True, YES), (False, NO)) if set(words) & set(self.choices)]
        return {"enum": [*self.choices, *flags]}  # An editor may take `off` for false.


class Json(Shape):
    """Any value, as JSON text."""

    def read(self, node: Node, what: str) -> Any:
        return to_json(node)

    def schema(self, shared: Schema) -> Schema:
        return {}


@dataclass(frozen=True)
class Unread(Shape):
    """Gives the node itself, for a reader that needs to know more than the file says."""

    shape: Shape = field(default_factory=Json)

    def read(self, node: Node, what: str) -> Any:
        return node

    def schema(self, shared: Schema) -> Schema:
        return self.shape.schema(shared)


@dataclass(frozen=True)
class Many(Shape):
    """Gives a list. One entry stands for a list of one, and empty entries are passed over."""

    item: Shape

    def read(self, node: Node, what: str) -> Any:
        return [self.item.read(item, what) for item in as_items(node)]

    def schema(self, shared: Schema) -> Schema:
        one = [self.item.schema(shared), {"type": "null"}]
        return {"anyOf": [*one, {"type": "array", "items": {"anyOf": one}}]}


@dataclass(frozen=True)
class Named(Shape):
    """A table whose keys the user chooses. Gives a dictionary."""

    value: Shape
    what: str = ""  # Such as "the list '{}'".

    def read(self, node: Node, what: str) -> Any:
        entries = as_table(node, what).items()
        return {name: self.value.read(value, self.what.format(name) or what) for name, value in entries}

    def schema(self, shared: Schema) -> Schema:
        return {"type": ["object", "null"], "additionalProperties": self.value.schema(shared)}


@dataclass(frozen=True)
class Either(Shape):
    """A short form, or a long one: a table, which `is_long` may ask more of."""

    short: Shape
    long: Shape
    is_long: Callable[[Table], bool] = lambda table: True

    def read(self, node: Node, what: str) -> Any:
        all_left_out = isinstance(self.short, Choice) and not as_items(node)  # As when its lines are commented out.
        is_long = self.is_long(node) if isinstance(node, Table) else all_left_out
        return (self.long if is_long else self.short).read(node, what)

    def schema(self, shared: Schema) -> Schema:
        return {"anyOf": [self.short.schema(shared), self.long.schema(shared)]}


@dataclass(frozen=True)
class Key:
    shape: Shape
    means: str = ""  # For an editor to show.
    default: Any = None
    required: bool = False

    def schema(self, shared: Schema) -> Schema:
        notes = {"description": self.means} if self.means else {}
        return notes | self.shape.schema(shared) | ({} if self.default in (None, [], {}) else {"default": self.default})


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


@dataclass(frozen=True)
class Keys(Shape):
    """A table of known keys, in any letter case. Gives `Entries`."""

    keys: dict[str, Key]
    name: str = ""  # In the schema, for a table that several keys use.
    what: str = ""

    def only(self, *names: str) -> "Keys":
        return replace(self, keys={name: self.keys[name] for name in names}, name="")

    def read(self, node: Node, what: str) -> Any:
        nodes = as_table(node, what := self.what or what, self.keys)
        if missing := [f"`{name}`" for name, key in self.keys.items() if key.required and name not in nodes]:
            raise fault(node, f"{what} needs {' and '.join(missing)}")
        return Entries(self.keys, node, nodes)

    def schema(self, shared: Schema) -> Schema:
        required = [name for name, key in self.keys.items() if key.required]
        schema = {
            **({"type": "object", "required": required} if required else {"type": ["object", "null"]}),
            "additionalProperties": False,
            "properties": {name: key.schema(shared) for name, key in self.keys.items()},
        }
        if not self.name:
            return schema
        shared[self.name] = schema
        return {"$ref": f"#/$defs/{self.name}"}


@dataclass(frozen=True)
class ByName:
    """A number for all, and others for single wake phrases or intents."""

    default: float | None = None
    own: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class NumberByName(Shape):
    """One number, or a table of `default` and some of `names`. Gives `ByName`."""

    number: Number
    names: Collection[str] = ()

    def read(self, node: Node, what: str) -> Any:
        nodes = as_table(node, what, ["default", *self.names]) if isinstance(node, Table) else {"default": node}
        values = {str(name): self.number.read(value, what) for name, value in nodes.items()}
        return ByName(values.pop("default", None), values)

    def among(self, names: Collection[str], node: Node | None, what: str) -> ByName:
        return ByName() if node is None else replace(self, names=names).read(node, what)

    def schema(self, shared: Schema) -> Schema:
        return Either(self.number, Named(self.number)).schema(shared)


WORDS, FLAG, JSON = Words(), Flag(), Json()
IGNORED = Key(Unread(), "Home Assistant's. It has no effect.")  # Nor has it a row in the manual.
PORT = Number(1, 65535, places=0)
SECRET_SOURCE = Keys(
    {"file": Key(WORDS, "A file that holds it."), "credential": Key(WORDS, "The name of a systemd credential.")},
    name="secret",
)
SECRET = Unread(Either(WORDS, SECRET_SOURCE))
