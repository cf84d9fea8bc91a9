"""Lays a house's names, its triggers and the official sentences under a configuration's own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ...errors import needs_extra
from ...lang import en
from ..keys import HOME_ASSISTANT
from ..list_files import as_template
from ..tree import PARSER, Node, Table, Text, as_items, as_table, fault, node_of, to_json
from .house import House, HouseStore

PLACE = "Home Assistant"  # Of all that is added here, by which it is known when it is to be replaced.
TRIGGER = "HassSentenceTrigger"
NO_NAME = "unnamed"  # Stands in a list that is still empty, so that the user's sentences and actions stay valid.
LIST = re.compile(r"\{([A-Za-z_]\w*)(?::(\w+))?\}")
WILDCARD = re.compile(r"\{@?(?!-?\d+\.\.)([^}:]+)[^}]*\}")  # In a trigger, each list but a range of numbers.
RULE = re.compile(r"<(\w+)>")
NAME_RULES = {name: f"[the] {{{name}}}" for name in ("name", "area", "floor")}  # As custom sentences often expect.
TUNING = {
    # Nearly each of these could go on with "in the kitchen", and the usual wait for that makes a light feel slow.
    "pause": {"HassTurnOn": 0.35, "HassTurnOff": 0.35},
    # Many sentences begin alike, and the usual number of hypotheses loses one in fifty of them.
    "search": {"max_active": 384},
}
LONGEST_NAME, LONGEST_TRIGGER = 100, 500
Data = dict[str, Any]


def can_be_said(text: str, longest: int = LONGEST_NAME) -> bool:
    return len(text) <= longest and text.isprintable() and en.can_be_said(text)


def _surely_said(template: str) -> str:
    """Words, if each way of saying a template has some beside its wildcards."""

    def least(group: re.Match[str]) -> str:
        choices = (group[1] or "").split("|")
        return choices[0] if all(map(en.can_be_said, choices)) else ""

    text, count = f"({WILDCARD.sub('', template)})", 1
    while count:
        text, count = re.subn(r"\(([^][()]*)\)|\[[^][()]*\]", least, text)
    return text


def why_left_out(trigger: str, transcribed: bool) -> str | None:
    if not can_be_said(trigger, LONGEST_TRIGGER) or RULE.search(trigger) or not en.can_be_said(_surely_said(trigger)):
        return "it cannot be read as English words"
    return "its wildcard needs a `transcriber`" if WILDCARD.search(trigger) and not transcribed else None


def official_sentences() -> Data:
    from home_assistant_intents import get_speech_to_phrase_intents

    official: Data = get_speech_to_phrase_intents("en") or {}
    more = yaml.load(Path(__file__).with_name("more.yaml").read_bytes(), PARSER)
    official["lists"] |= more["lists"]
    for name, intent in more["intents"].items():
        official["intents"].setdefault(name, {"data": []})["data"] += intent["data"]
    return official | {"pronunciations": more["pronunciations"]}


def _name_lists(house: House) -> Data:
    def entry(spoken: str, value: str, **context: str) -> Data:
        given = {key: text for key, text in context.items() if text}
        return {"in": as_template(spoken), "out": value, **({"context": given} if given else {})}

    entities = [entry(e.name, e.name, domain=e.domain, device_class=e.device_class) for e in house.entities]
    areas, floors = ([entry(*pair) for pair in names.items()] for names in (house.areas, house.floors))
    lists = {"name": entities, "area": areas, "floor": floors}
    return {name: {"values": [e for e in entries if can_be_said(e["in"])]} for name, entries in lists.items()}


def _trigger_blocks(house: House, transcribed: bool) -> Iterator[Data]:
    """The slot keeps triggers that sound alike from passing for one meaning."""
    for trigger in (trigger for trigger in house.triggers if not why_left_out(trigger, transcribed)):
        wildcards = {name: {"wildcard": True} for name in WILDCARD.findall(trigger)}
        yield {"sentences": [trigger], "slots": {"sentence": trigger}, "lists": wildcards}


def _in_this_area(block: Node, here: str | None) -> Node:
    """Home Assistant knows the satellite's area, so a sentence that needs it holds. `metadata` remembers the need."""
    if not isinstance(block, Table):
        return block
    needs, notes, slots = (
        dict(as_table(as_table(block, "a block").get(key), f"`{key}`"))
        for key in ("requires_context", "metadata", "slots")
    )
    if not (isinstance(needs.get("area"), Table) and "value" not in needs["area"]) and "context_area" not in notes:
        return block
    for table in (needs, slots):
        table.pop("area", None)
    slots |= {"area": node_of(here, PLACE)} if here else {}
    parts = {"requires_context": needs, "metadata": notes | {"context_area": True}, "slots": slots}
    return node_of({**block, **parts}, block.place)


class _Layer:
    """What is added under one configuration."""

    def __init__(self, own: dict[str, dict[Any, Node]], official: Data, house: House, transcribed: bool) -> None:
        self._own, self._transcribed = own, transcribed
        self._lists, self._rules = official["lists"] | _name_lists(house), NAME_RULES | official["expansion_rules"]
        self._domains = {entry["context"]["domain"] for entry in self._lists["name"]["values"]}

    def _renamed(self, name: str, kind: str) -> str:
        """The user's own `floor` or `color` must not change what the official sentences mean."""
        return f"hass_{name}" if name in self._own[kind] else name

    def _template(self, text: str) -> str:
        def list_reference(found: re.Match[str]) -> str:
            name = self._renamed(found[1], "lists")
            return found[0] if name == found[1] else f"{{{name}:{found[2] or found[1]}}}"

        return RULE.sub(lambda found: f"<{self._renamed(found[1], 'expansion_rules')}>", LIST.sub(list_reference, text))

    def _can_be_filled(self, sentence: str) -> bool:
        used = [self._lists[name] for name, _ in LIST.findall(sentence)]
        return all(self._transcribed if "wildcard" in entries else entries.get("values", True) for entries in used)

    def blocks(self, intent: Data, needed: bool) -> list[Data]:
        """Those that suit the house. An intent that is `needed` stays, and then the compiler says why it is mute."""
        found = []
        for block in intent["data"]:
            domains = block.get("requires_context", {}).get("domain")
            sentences = list(filter(self._can_be_filled, block["sentences"]))
            if sentences and (not domains or self._domains.intersection(domains)):
                found.append(block | {"sentences": sentences})
        found = found or intent["data"][:needed]
        return [block | {"sentences": list(map(self._template, block["sentences"]))} for block in found]

    def definitions(self, sentences: str) -> tuple[Data, Data]:
        """The lists and the rules that some text refers to."""
        rules = {self._renamed(name, "expansion_rules"): self._template(rule) for name, rule in self._rules.items()}
        used: Data = {}
        while new := {name: rules[name] for name in RULE.findall(sentences) if name in rules and name not in used}:
            used, sentences = used | new, sentences + "".join(new.values())
        wanted = {*re.findall(r"\{@?(\w+)", sentences), *(name for name in NAME_RULES if self._lists[name]["values"])}
        lists = {self._renamed(name, "lists"): entries for name, entries in self._lists.items()}
        filled = {
            name: {"values": [NO_NAME]} if entries == {"values": []} else entries for name, entries in lists.items()
        }
        return {name: entries for name, entries in filled.items() if name in wanted}, used


def _own_blocks(intent: Node) -> list[Node]:
    long_form = isinstance(intent, Table) and "data" in map(str.lower, intent)
    blocks = as_items(as_table(intent, "an intent", ["data"])["data"] if long_form else intent)
    return [block for block in blocks if block.place != PLACE]


def with_house(root: Table, folder: Path) -> Table:
    """What an earlier call added is replaced, so a configuration in force can take newer names."""
    keys: dict[Any, Node] = root
    settings = HOME_ASSISTANT.read(keys["home_assistant"], "`home_assistant`")
    house, transcribed = HouseStore.of(settings, folder).read() or House(), "transcriber" in keys
    try:
        official = official_sentences()
    except ImportError:
        raise fault(settings.node, needs_extra("`home_assistant`", "home-assistant")) from None
    own = {
        kind: {name: node for name, node in as_table(keys.get(kind), f"`{kind}`").items() if name.place != PLACE}
        for kind in ("intents", "lists", "expansion_rules", "pronunciations")
    }
    layer = _Layer(own, official, house, transcribed)
    named = "".join(to_json(keys[key]) for key in ("actions", "contexts", "sensitivity", "pause") if key in keys)
    added = {TRIGGER: list(_trigger_blocks(house, transcribed))}  # First, as in Home Assistant.
    if not added[TRIGGER] and f'"{TRIGGER}"' in named:
        added[TRIGGER] = [{"sentences": [NO_NAME], "requires_context": {"trigger": True}}]
    for name, intent in official["intents"].items() if settings["sentences"] else ():
        added[name] = layer.blocks(intent, needed=f'"{name}"' in named)
    intents = {name: _own_blocks(node) for name, node in own["intents"].items()}
    for name, blocks in added.items():
        if blocks:
            intents.setdefault(Text(name, PLACE), []).extend(node_of(block, PLACE) for block in blocks)
    placed = {
        name: node_of([_in_this_area(block, house.here) for block in blocks], name.place)
        for name, blocks in intents.items()
    }
    tables: Data = {"intents": placed, "skip_words": [w for w in as_items(keys.get("skip_words")) if w.place != PLACE]}
    lists, rules = layer.definitions(to_json(node_of(own["expansion_rules"] | {"intents": placed}, PLACE)))
    for kind, entries in (("lists", lists), ("expansion_rules", rules), ("pronunciations", official["pronunciations"])):
        tables[kind] = own[kind] | entries | own[kind]  # The user's own come first, and stay.
    if settings["sentences"]:
        tables["skip_words"] += [word for word in official["skip_words"] if word not in tables["skip_words"]]
        tables |= {key: value for key, value in TUNING.items() if key not in keys}
    return Table.at(root.place, {**root, **{key: node_of(data, PLACE) for key, data in tables.items()}})
