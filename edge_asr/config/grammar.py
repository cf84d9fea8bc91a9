"""The keys that say what can be said. They go into a bundle; the others never do."""

import json
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from .sensitivity import Sensitivity, read_sensitivity
from .tree import (
    Node,
    Table,
    Text,
    as_choice,
    as_flag,
    as_items,
    as_number,
    as_table,
    as_text,
    fault,
    suggestion,
    to_json,
)

KEYS = ("wake", "intents", "lists", "expansion_rules", "skip_words", "pronunciations", "sensitivity", "contexts",
        "language", "search")  # fmt: skip
# Home Assistant's keys that say nothing about what is heard or meant.
PASSED_OVER = ("settings", "responses")
BLOCK_KEYS = ("sentences", "slots", "lists", "expansion_rules", "requires_context", "excludes_context", "response",
              "metadata", "required_keywords", "settings")  # fmt: skip
RANGE_KEYS = ("from", "to", "step", "say", "type", "fractions", "multiplier", "digits", "words", "words_language")
WAYS_TO_SAY = ("cardinal", "ordinal", "digits")
SEARCH_LIMITS = {"beam": (1, 500), "max_active": (1, 384), "grammar_scale": (0, 16), "word_penalty": (-100, 100)}
LARGEST_NUMBER = 999_999_999
MOST_INTENTS = 1024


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
    ways: tuple[str, ...] = WAYS_TO_SAY[:1]


@dataclass(frozen=True)
class Wildcard:
    pass


@dataclass(frozen=True)
class Scope:
    lists: dict[str, list[Entry] | Range | Wildcard] = field(default_factory=dict)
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
    contexts: dict[Text, list[Text]]
    search: dict[str, float]
    keys: Table

    @property
    def source(self) -> str:
        """As JSON, from which the grammar can be read again."""
        return to_json(self.keys)


def _texts(node: Node | None, what: str) -> list[Text]:
    return [as_text(item, what) for item in as_items(node)]


def _entry(node: Node) -> Entry:
    if not isinstance(node, Table):
        return Entry(as_text(node, "a list's entry"), json.dumps(node, ensure_ascii=False))
    keys = as_table(node, "a list's entry", ("in", "out", "context", "metadata"))
    if "in" not in keys:
        raise fault(node, "this entry needs `in`, the words to listen for")
    spoken = as_text(keys["in"], "`in`")
    context = {key: to_json(value) for key, value in as_table(keys.get("context"), "`context`").items()}
    return Entry(spoken, to_json(keys["out"]) if "out" in keys else json.dumps(spoken, ensure_ascii=False), context)


def _range(node: Node) -> Range:
    keys = as_table(node, "a range", RANGE_KEYS)
    if "from" not in keys or "to" not in keys:
        raise fault(node, "a range needs `from` and `to`")
    low = int(as_number(keys["from"], "`from`", -LARGEST_NUMBER, LARGEST_NUMBER, 0))
    high = int(as_number(keys["to"], "`to`", low, LARGEST_NUMBER, 0))
    step = int(as_number(keys["step"], "`step`", 1, LARGEST_NUMBER, 0)) if "step" in keys else 1
    fractions = {"": (), "halves": (5,), "tenths": tuple(range(1, 10))}
    name = as_text(keys["fractions"], "`fractions`") if "fractions" in keys else ""
    if name not in fractions:
        raise fault(keys["fractions"], f"`fractions` must be halves or tenths, not '{name}'")
    multiplier = as_number(keys["multiplier"], "`multiplier`", -4000, 4000) if "multiplier" in keys else Decimal(1)
    ways = tuple(as_choice(way, "`say`", WAYS_TO_SAY) for way in as_items(keys.get("say")))
    return Range(low, high, step, fractions[name], multiplier, ways or WAYS_TO_SAY[:1])


def _list(name: Text, node: Node) -> list[Entry] | Range | Wildcard:
    values: Node | None = node
    if isinstance(node, Table):
        keys = as_table(node, f"the list '{name}'", ("values", "range", "wildcard", "file"))
        wildcard = as_flag(keys.get("wildcard"), "`wildcard`")
        if wildcard + ("range" in keys) + ("values" in keys) > 1:
            raise fault(name, f"the list '{name}' may have only one of `values`, `range` and `wildcard`")
        if wildcard:
            return Wildcard()
        if "range" in keys:
            return _range(keys["range"])
        values = keys.get("values")
    if not (entries := [_entry(item) for item in as_items(values)]):
        raise fault(name, f"the list '{name}' is empty")
    return entries


def _scope(keys: dict[Any, Node], outer: Scope) -> Scope:
    lists = {name: _list(name, node) for name, node in as_table(keys.get("lists"), "`lists`").items()}
    rules = {
        name: as_text(node, "a rule")
        for name, node in as_table(keys.get("expansion_rules"), "`expansion_rules`").items()
    }
    return Scope(outer.lists | lists, outer.rules | rules)


def _conditions(node: Node | None, what: str) -> dict[str, list[str]]:
    values = {
        key: as_table(value, what, ("value", "slot")).get("value") if isinstance(value, Table) else value
        for key, value in as_table(node, what).items()
    }
    return {key: [to_json(item) for item in as_items(value)] for key, value in values.items()}


def _block(node: Node, scope: Scope) -> Block:
    if not isinstance(node, Table) or not any(node.values()):  # YAML reads an unquoted "{room}" as a table.
        return Block([as_text(node, "a sentence")], scope)
    keys = as_table(node, "a block of sentences", BLOCK_KEYS)
    slots = {name: to_json(value) for name, value in as_table(keys.get("slots"), "`slots`").items()}
    requires, excludes = (_conditions(keys.get(key), f"`{key}`") for key in ("requires_context", "excludes_context"))
    copied = {
        key: str(key if slot == "true" else slot)
        for key, value in as_table(keys.get("requires_context"), "`requires_context`").items()
        if isinstance(value, Table) and (slot := as_table(value, "").get("slot", "false")) != "false"
    }
    return Block(_texts(keys.get("sentences"), "a sentence"), _scope(keys, scope), slots, requires, excludes, copied)


def _intent(name: Text, node: Node, scope: Scope) -> list[Block]:
    long_form = isinstance(node, Table) and "data" in map(str.lower, node)
    items = as_items(as_table(node, f"the intent '{name}'", ("data",))["data"] if long_form else node)
    blocks = [_block(item, scope) for item in items]
    if not any(block.sentences for block in blocks):
        raise fault(name, f"the intent '{name}' has no sentences")
    return blocks


def _contexts(node: Node | None, intents: dict[Text, list[Block]]) -> dict[Text, list[Text]]:
    contexts = {name: _texts(members, "an intent's name") for name, members in as_table(node, "`contexts`").items()}
    for member in (member for members in contexts.values() for member in members if member not in intents):
        raise fault(member, f"unknown intent '{member}'{suggestion(member, intents)}")
    return contexts


def _search(node: Node | None) -> dict[str, float]:
    return {
        str(key): float(as_number(value, f"`{key}`", *SEARCH_LIMITS[key], places=0 if key == "max_active" else 3))
        for key, value in as_table(node, "`search`", SEARCH_LIMITS).items()
    }


def read_grammar(root: Table) -> Grammar:
    keys: dict[Any, Node] = {key: value for key, value in root.items() if key in KEYS}
    if "language" in keys and as_text(keys["language"], "`language`").lower()[:3].rstrip("-_") != "en":
        raise fault(keys["language"], f"there is no model for the language '{keys['language']}', only for English")
    scope = _scope(keys, Scope())
    wake = {phrase: [Block([phrase], scope)] for phrase in _texts(keys.get("wake"), "a wake phrase")}
    intents = {name: _intent(name, node, scope) for name, node in as_table(keys.get("intents"), "`intents`").items()}
    if not wake and not intents:
        raise fault(root, "there is nothing to listen for; give `wake` phrases, `intents`, or both")
    if max(len(wake), len(intents)) > MOST_INTENTS:
        raise fault(root, f"there may be at most {MOST_INTENTS} intents, and as many wake phrases")
    pronunciations = as_table(keys.get("pronunciations"), "`pronunciations`")
    return Grammar(
        wake=wake,
        intents=intents,
        skip_words=_texts(keys.get("skip_words"), "a skip word"),
        pronunciations={word: _texts(node, "a pronunciation") for word, node in pronunciations.items()},
        sensitivity=read_sensitivity(keys.get("sensitivity"), [*wake, *intents]),
        contexts=_contexts(keys.get("contexts"), intents),
        search=_search(keys.get("search")),
        keys=Table(keys),
    )


def without_sensitivity(grammar: Grammar) -> Grammar:
    keys = Table({key: value for key, value in grammar.keys.items() if key != "sensitivity"})
    return replace(grammar, sensitivity=Sensitivity(), keys=keys)
