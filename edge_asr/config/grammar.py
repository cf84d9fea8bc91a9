"""The keys that say what can be said. They go into a bundle; the others never do."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from ..lang import find_language
from .keys import GRAMMAR, PAUSE, SENSITIVITY
from .shapes import Entries, Shape
from .tree import Node, Table, Text, as_table, fault, suggestion, to_json

MOST_INTENTS = 1024
# Each with the keys that go with it.
KINDS_OF_LIST = {"values": (), "range": (), "wildcard": (), "file": ("in", "out"), "code": ("length", "secret"),
                 "type": (), "repeat": ("between", "most")}  # fmt: skip
FRACTIONS = {None: (), "halves": (5,), "tenths": tuple(range(1, 10))}


@dataclass(frozen=True)
class Entry:
    spoken: Text
    value: str  # As JSON.
    context: dict[str, str] = field(default_factory=dict)  # Likewise.


@dataclass(frozen=True)
class Range:
    low: int
    high: int
    step: int = 1
    tenths: tuple[int, ...] = ()  # The fractions that may follow a whole number.
    multiplier: Decimal = Decimal(1)
    ways: tuple[str, ...] = ("cardinal",)


@dataclass(frozen=True)
class Wildcard:
    pass


@dataclass(frozen=True)
class Code:
    alphabet: str
    shortest: int
    longest: int
    secret: bool = False


@dataclass(frozen=True)
class Builtin:
    name: str  # time, date or duration


@dataclass(frozen=True)
class Repeat:
    item: Text
    between: Text | None
    most: int


@dataclass(frozen=True)
class ByName:
    """A number for all, and others for single wake phrases or intents."""

    default: float | None = None
    own: dict[str, float] = field(default_factory=dict)


Computed = Range | Code | Builtin  # Their values are worked out from the words.
Sensitivity = ByName
AnyList = list[Entry] | Wildcard | Computed | Repeat


@dataclass(frozen=True)
class Scope:
    lists: dict[str, AnyList] = field(default_factory=dict)
    rules: dict[str, Text] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    sentences: list[Text]
    scope: Scope
    slots: dict[str, str] = field(default_factory=dict)  # Fixed values, as JSON.
    requires: dict[str, list[str]] = field(default_factory=dict)  # For each key of context, its values; none for any.
    excludes: dict[str, list[str]] = field(default_factory=dict)
    context_slots: dict[str, str] = field(default_factory=dict)  # The slot that each of these keys is copied to.


@dataclass(frozen=True)
class Grammar:
    wake: dict[Text, list[Block]]
    intents: dict[Text, list[Block]]
    skip_words: list[Text]
    pronunciations: dict[Text, list[Text]]
    sensitivity: Sensitivity
    pause: ByName  # Seconds, by intent.
    contexts: dict[Text, list[Text]]
    search: dict[str, float]
    language: Text | None
    scope: Scope
    keys: Table

    @property
    def blocks(self) -> list[Block]:
        """Of all intents."""
        return [block for blocks in self.intents.values() for block in blocks]

    @property
    def lists(self) -> dict[str, AnyList]:
        return {name: entries for block in self.blocks for name, entries in block.scope.lists.items()}

    @property
    def source(self) -> str:
        """As JSON, from which the grammar can be read again."""
        return to_json(self.keys)


def read_by_name(number: Shape, node: Node | None, names: Iterable[str], what: str) -> ByName:
    nodes = as_table(node, what, ["default", *names]) if isinstance(node, Table | None) else {"default": node}
    values = {str(name): number.read(value, what) for name, value in nodes.items()}
    return ByName(values.pop("default", None), values)


def _entry(entry: Text | Entries) -> Entry:
    keys: dict[str, Any] = entry if isinstance(entry, Entries) else {"in": entry}
    return Entry(keys["in"], keys.get("out", json.dumps(keys["in"], ensure_ascii=False)), keys.get("context", {}))


def _kept_apart(entries: list[Entry]) -> list[Entry]:
    """Where 1.10 and 1.1 are both given, the list's numbers are codes, and so text."""
    numbers = {entry.value for entry in entries if entry.value[0] in "-0123456789"}
    if len(set(map(json.loads, numbers))) == len(numbers):
        return entries
    return [replace(entry, value=f'"{entry.value}"') if entry.value in numbers else entry for entry in entries]


def _range(keys: Entries) -> Range:
    if keys["to"] < keys["from"]:
        raise keys.fault("to", f"`to` must be a whole number from {keys['from']} up, not {keys['to']}")
    multiplier, ways = Decimal(f"{keys['multiplier']:.7g}"), tuple(keys["say"] or Range.ways)
    return Range(keys["from"], keys["to"], keys["step"], FRACTIONS[keys["fractions"]], multiplier, ways)


def _code(keys: Entries) -> Code:
    lengths = keys["length"] or []
    if not 1 <= len(lengths) <= 2 or lengths[0] > lengths[-1]:
        raise keys.fault("length", "a code needs a `length`: one number, or its least and its most, as in [4, 6]")
    return Code(keys["code"], lengths[0], lengths[-1], keys["secret"])


def _list(name: Text, given: list[Any] | Entries) -> AnyList:
    keys = given if isinstance(given, Entries) else {}
    if len(kinds := [kind for kind in KINDS_OF_LIST if keys.get(kind, False) is not False]) > 1:
        raise fault(name, f"the list '{name}' may have only one of `{'` and `'.join(kinds)}`")
    for key, kind in ((key, kind) for kind, own in KINDS_OF_LIST.items() for key in own if key in keys):
        if kinds != [kind]:
            raise fault(name, f"`{key}` is for a list with `{kind}`, and '{name}' has none")
    if isinstance(given, Entries):
        match kinds:
            case ["wildcard"]:
                return Wildcard()
            case ["range"]:
                return _range(given["range"])
            case ["code"]:
                return _code(given)
            case ["type"]:
                return Builtin(given["type"])
            case ["repeat"]:
                return Repeat(given["repeat"], given["between"], given["most"])
    if not (entries := given["values"] if isinstance(given, Entries) else given):
        raise fault(name, f"the list '{name}' is empty")
    return _kept_apart(list(map(_entry, entries)))


def _scope(keys: Entries, outer: Scope) -> Scope:
    lists = {name: _list(name, given) for name, given in keys["lists"].items()}
    return Scope(outer.lists | lists, outer.rules | keys["expansion_rules"])


def _conditions(given: dict[str, list[str] | Entries]) -> dict[str, list[str]]:
    return {key: values["value"] if isinstance(values, Entries) else values for key, values in given.items()}


def _block(keys: Text | Entries, scope: Scope) -> Block:
    if isinstance(keys, Text):
        return Block([keys], scope)
    copied = {
        key: str(key if condition["slot"] == "true" else condition["slot"])
        for key, condition in keys["requires_context"].items()
        if isinstance(condition, Entries) and condition["slot"] != "false"
    }
    requires, excludes = _conditions(keys["requires_context"]), _conditions(keys["excludes_context"])
    return Block(keys["sentences"], _scope(keys, scope), keys["slots"], requires, excludes, copied)


def _intent(name: Text, given: list[Any] | Entries, scope: Scope) -> list[Block]:
    blocks = [_block(item, scope) for item in (given["data"] if isinstance(given, Entries) else given)]
    if not any(block.sentences for block in blocks):
        raise fault(name, f"the intent '{name}' has no sentences")
    return blocks


def read_grammar(root: Table) -> Grammar:
    own = Table.at(root.place, {key: value for key, value in root.items() if key in GRAMMAR.keys})
    keys = GRAMMAR.read(own, "the configuration")
    if "language" in keys and not find_language(keys["language"]):
        raise keys.fault("language", f"there is no model for the language '{keys['language']}', only for English")
    scope = _scope(keys, Scope())
    wake = {phrase: [Block([phrase], scope)] for phrase in keys["wake"]}
    intents = {name: _intent(name, given, scope) for name, given in keys["intents"].items()}
    if not wake and not intents:
        raise fault(root, "there is nothing to listen for; give `wake` phrases, `intents`, or both")
    for one_too_many in (*list(wake)[MOST_INTENTS:], *list(intents)[MOST_INTENTS:]):
        raise fault(one_too_many, f"there may be at most {MOST_INTENTS} intents, and as many wake phrases")
    for member in (member for members in keys["contexts"].values() for member in members if member not in intents):
        raise fault(member, f"unknown intent '{member}'{suggestion(member, intents)}")
    return Grammar(
        wake=wake,
        intents=intents,
        skip_words=keys["skip_words"],
        pronunciations=keys["pronunciations"],
        sensitivity=read_by_name(SENSITIVITY, keys["sensitivity"], [*wake, *intents], "`sensitivity`"),
        pause=read_by_name(PAUSE, keys["pause"], intents, "`pause`"),
        contexts=keys["contexts"],
        search={name: float(value) for name, value in keys["search"].items()},
        language=keys["language"],
        scope=scope,
        keys=own,
    )


def without_sensitivity(grammar: Grammar) -> Grammar:
    keys = Table({key: value for key, value in grammar.keys.items() if key != "sensitivity"})
    return replace(grammar, sensitivity=Sensitivity(), keys=keys)
