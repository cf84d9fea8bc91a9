"""Sentence templates, in Home Assistant's syntax, to a network of words and tags."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from hassil import expression as syntax
from hassil import parse_sentence
from hassil.parser import ParseError

from ..config.grammar import AnyList, Block, Computed, Entry, Range, Repeat, Scope, Wildcard
from ..config.keys import LARGEST_NUMBER
from ..config.list_files import as_template
from ..config.tree import Text, fault, suggestion
from ..errors import ConfigError
from ..graphs.labels import WILDCARD, Kind, Label, Operation, Tag
from ..graphs.slots import MOST_IDS
from ..lang import Before
from .limits import why_never_heard
from .network import MOST_LETTERS, End, Network, Tags, TooLargeError
from .required_context import allows, with_context
from .shared_lists import Context, Part, Shareable, SharedLists, key_of
from .values import add_value, ways_of
from .vocabulary import Vocabulary, Writing

MOST_PERMUTED = 8
HOME_ASSISTANT_LISTS = ("name", "area", "floor")
HOME_ASSISTANT_RULES = (*HOME_ASSISTANT_LISTS, "area_floor", "the", "my", "in", "all", "here", "everywhere", "home",
                        "is", "are", "any", "what_is", "how_is", "where_is", "how_many", "which", "turn", "set", "open",
                        "close", "light", "brightness", "temp", "temperature", "position", "volume", "timer_set",
                        "timer_cancel", "timer_duration", "numeric_value_set")  # fmt: skip
SYNTAX_SIGNS = set("()[]{}<>|;\\")


@dataclass(frozen=True, eq=False)
class Call:
    name: str
    entries: Shareable
    slot: str | None


class Loose(NamedTuple):
    """The end of a path. Its last word may not be whole yet, since `light[s]` joins pieces."""

    state: int
    piece: str = ""
    tags: Tags = ()
    origin: Text | None = None
    before: Before = ""
    value: str | None = None  # Of the entry that the piece is from; empty if that is noted as a whole.
    call: Call | None = None  # A shared list, which comes before the piece.


@lru_cache(4096)  # A rule may be used a great many times.
def _parse(template: Text) -> syntax.Expression:
    if _is_plain(template):
        return syntax.TextChunk(template)
    try:
        return parse_sentence(template).expression
    except (ParseError, AssertionError):
        raise fault(template, f"cannot read '{template}': check that its brackets match, that none is empty, and that "
                    "no group mixes | and ;") from None  # fmt: skip


def _is_plain(text: str) -> bool:
    return not SYNTAX_SIGNS.intersection(text)


@dataclass
class _Expander:
    network: Network
    vocabulary: Vocabulary
    writing: Writing
    shared: SharedLists | None
    block: Block
    intent: str = ""
    inside: list[str] = field(default_factory=list)
    value: str | None = None  # Of the entry under way.

    def join(self, ends: list[Loose]) -> int:
        """Ends the words under way, and brings their paths together."""
        if len(ends) == 1 and not (ends[0].piece or ends[0].tags or ends[0].call):
            return ends[0].state
        state = self.network.new_state()
        for end in ends:
            if end.call:
                self._link_call(end, end.call, state)
                continue
            for words in self.vocabulary.read(end.piece, end.origin, end.before) if end.origin is not None else [()]:
                self.network.link(end.state, words, end.tags, state)
                if end.value != "":
                    spellings = self.writing.values[end.value] if end.value else self.writing.intents[self.intent]
                    spellings.setdefault(" ".join(words), self.vocabulary.language.bare(end.piece))
        return state

    def rule(self, name: str, origin: Text) -> Text:
        rules = self.block.scope.rules
        if name not in rules:
            advice = suggestion(name, rules) or "; add it under `expansion_rules`"
            if name in HOME_ASSISTANT_RULES:
                advice = "; Home Assistant supplies it, so add `home_assistant`, or the rule under `expansion_rules`"
            raise fault(origin, f"unknown rule <{name}>{advice}")
        return rules[name]

    def template(self, template: Text, ends: list[Loose]) -> list[Loose]:
        return self.expand(_parse(template), ends, template)

    def expand(self, item: syntax.Expression, ends: list[Loose], origin: Text) -> list[Loose]:
        self.network.spend(len(ends))
        if not ends:
            return []
        if isinstance(item, syntax.TextChunk):
            return self._text(item.text, ends, origin)
        if isinstance(item, syntax.ListReference):
            return self._with_sign(item, ends, origin)
        if isinstance(item, syntax.RuleReference):
            with self._entering(f"<{item.rule_name}>", origin):
                return self.template(self.rule(item.rule_name, origin), ends)
        assert isinstance(item, syntax.Group)
        if isinstance(item, syntax.Permutation):
            return self._permutation(item.items, ends, origin)
        if isinstance(item, syntax.Alternative):
            if [type(choice) for choice in item.items[:2]] == [syntax.Permutation, syntax.Sequence]:
                raise fault(origin, "a group mixes | and ; here: put brackets around one of the two")
            return list(dict.fromkeys(end for choice in item.items for end in self.expand(choice, ends, origin)))
        for part in item.items:
            ends = self.expand(part, ends, origin)
        return ends

    def _text(self, text: str, ends: list[Loose], origin: Text) -> list[Loose]:
        language = self.vocabulary.language
        pieces = [*[""] * text[:1].isspace(), *language.tokens(text), *[""] * text[-1:].isspace()]
        for number, piece in enumerate(pieces):
            if number:
                before = max(language.kind_of(end.piece) if end.piece else end.before for end in ends)
                ends = [Loose(self.join(ends), before=before)]
            if piece:
                ends = [end._replace(piece=end.piece + piece, origin=origin, value=self.value) for end in ends]
        return ends

    @contextmanager
    def _entering(self, name: str, origin: Text) -> Iterator[None]:
        if name in self.inside:
            raise fault(origin, f"{name} refers to itself")
        self.inside.append(name)
        yield
        self.inside.pop()

    def _look_up(self, reference: syntax.ListReference, origin: Text) -> AnyList:
        name, lists = reference.list_name, self.block.scope.lists
        if inline := reference.get_inline_range():
            if not (inline[0] <= inline[1] <= LARGEST_NUMBER and inline[2]):
                raise fault(origin, f"the range {{{name}}} must run upwards, to {LARGEST_NUMBER} at most")
            return Range(*inline)
        if name not in lists:
            advice = suggestion(name, lists) or "; add it under `lists`"
            if re.fullmatch(r"[-\d,]+\.\.[-\d,]+", name):
                advice = f"; a range needs the name of its slot, as in {{{name}:count}}"
            if name in HOME_ASSISTANT_LISTS:
                advice = "; Home Assistant fills it with its own names, so add `home_assistant`, or those under `lists`"
            raise fault(origin, f"unknown list {{{name}}}{advice}")
        return lists[name]

    def _with_sign(self, reference: syntax.ListReference, ends: list[Loose], origin: Text) -> list[Loose]:
        """The sign of ${price} is said after the amount, or not at all."""
        names = [words for sign in {end.piece for end in ends} for words in self.vocabulary.language.said_after(sign)]
        if not names or not isinstance(self._look_up(reference, origin), Range):
            return self._list(reference, ends, origin)
        amount = [Loose(self.join(self._list(reference, [Loose(self.join(ends))], origin)), before="number")]
        return [*amount, *(end for words in sorted(names) for end in self._text(" ".join(words), amount, origin))]

    def _list(self, reference: syntax.ListReference, ends: list[Loose], origin: Text) -> list[Loose]:
        name, slot = reference.list_name, None if reference.is_capture else reference.slot_name
        entries = self._look_up(reference, origin)
        if slot and getattr(entries, "secret", False):
            self.writing.secret_slots.add(slot)
        before: Before = "number" if isinstance(entries, Range) else ""
        if isinstance(entries, list | Computed) and self._shares(call := Call(name, entries, slot), ends):
            assert self.shared
            if not any(allows(self.block, context) for context in self.shared.contexts(entries)):
                return []
            end = Loose(self.join(ends), origin=origin, before=before, call=call)
            return [end if isinstance(entries, list) else Loose(self.join([end]), before=before)]
        with self._entering(f"{{{name}}}", origin):
            if isinstance(entries, list):
                allowed = (entry for entry in entries if allows(self.block, entry.context.items()))
                return [end for entry in allowed for end in self._entry(entry, slot, ends)]
            start = self.join(ends)
            self.network.link(start, (), (), start := self.network.new_state())
            state = self._whole_words(entries, start, slot or "", origin)
        if slot is None:
            self.network.drop_tags(start)
        return [Loose(state, before=before)]

    def _whole_words(self, kind: Wildcard | Computed | Repeat, start: int, slot: str, origin: Text) -> int:
        if isinstance(kind, Repeat):
            return self._repeat(kind, start, slot)
        if isinstance(kind, Wildcard):
            self.network.link(start, [WILDCARD], (Tag(Operation.SPAN, slot, 0),), end := self.network.new_state())
            return end
        words = {word: None for step in ways_of(kind, self.vocabulary.language) for word in step.words}
        self.vocabulary.note(words, origin)
        self.writing.secret_words.update(words if getattr(kind, "secret", False) else ())
        return add_value(self.network, start, kind, slot, self.vocabulary.language)

    def _copied(self, context: Context) -> Tags:
        slots = self.block.context_slots
        return tuple(Tag(Operation.DEFAULT, slots[key], value) for key, value in context if key in slots)

    def _entry(self, entry: Entry, slot: str | None, ends: list[Loose]) -> list[Loose]:
        spoken, outer = entry.spoken, self.value
        if spoken and not any(map(str.isalnum, spoken)) and not any(self.vocabulary.phrase(spoken)):
            raise fault(spoken, f"'{spoken}' has no words to listen for; give them as `in`")
        if plain := _is_plain(spoken) and slot is not None:
            name = json.loads(entry.value)  # The name itself may have brackets, which a template cannot.
            typed = name if isinstance(name, str) and as_template(name).split() == spoken.split() else str(spoken)
            for words in self.vocabulary.phrase(spoken):
                self.writing.values[entry.value].setdefault(" ".join(words), typed)
        if len(self.writing.values) > MOST_IDS:
            raise fault(spoken, f"with '{spoken[:80]}' the lists have over {MOST_IDS} different values")
        tags: Tags = () if slot is None else (Tag(Operation.VALUE, slot, entry.value),)
        tags += self._copied(tuple(entry.context.items()))
        self.value = outer if slot is None else "" if plain else entry.value
        found = [end._replace(tags=end.tags + tags) for end in self.template(spoken, ends)]
        self.value = outer
        return found

    def _repeat(self, repeat: Repeat, state: int, slot: str) -> int:
        """The item's template once for each place, since the network has no cycles."""
        network, end = self.network, self.network.new_state()
        between = Text(self.vocabulary.language.BETWEEN_ITEMS, "") if repeat.between is None else repeat.between
        for place in range(repeat.most):
            if place:
                state = self.join(self.template(between, [Loose(state)]))
            tag = Tag(Operation.NEXT, "", 0) if place else Tag(Operation.REPEAT, slot, 0)
            network.link(state, (), (tag,), start := network.new_state())
            if not (ends := self.template(repeat.item, [Loose(start)])):
                raise fault(repeat.item, "no value of this item's lists suits the sentence's context")
            if network.can_be_silent(start, {state := self.join(ends)}):
                raise fault(repeat.item, f"an item must have a word, and all of '{repeat.item}' may be left out")
            network.link(state, (), (Tag(Operation.END, "", 0),), end)
        return end

    def _shares(self, call: Call, ends: list[Loose]) -> bool:
        """A list that is shared stands alone: it begins a word, has one, and refers to nothing else."""
        shared, key = self.shared, key_of(call.entries)
        if not shared or key in shared.written_out or any(end.piece for end in ends):
            return False
        if (key, "") not in shared.networks:
            entries = call.entries if isinstance(call.entries, list) else []
            nested = any(sign in entry.spoken for entry in entries for sign in "{<")
            if nested or (own := self._own_network(call, "")).can_be_silent(own.start, set(own.ends)):
                shared.written_out.add(key)
        return key not in shared.written_out

    def _own_network(self, call: Call, ending: str) -> Network:
        assert self.shared
        if (key := (key_of(call.entries), ending)) in self.shared.networks:
            return self.shared.networks[key]
        network = self.shared.networks[key] = Network()
        network.at_work = self.network.at_work
        own = _Expander(network, self.vocabulary, self.writing, None, Block([], Scope()))
        if not isinstance(call.entries, list):
            network.ends[own._whole_words(call.entries, network.start, "", self.network.at_work)] = End(0)
            return network
        exits = {context: network.new_state() for context in self.shared.contexts(call.entries)}
        network.ends = {state: End(number) for number, state in enumerate(exits.values())}
        for entry in call.entries:
            ends = own._entry(entry, "", [Loose(network.start)])
            ends = [end._replace(piece=end.piece + ending) for end in ends]
            network.link(own.join(ends), (), (), exits[self.shared.context_of(entry)])
        return network

    def _link_call(self, end: Loose, call: Call, target: int) -> None:
        """A list has two exits for each of its contexts. By the second, its entry may have been the start of more."""
        shared, network = self.shared, self.network
        assert shared
        ending = end.piece if self.vocabulary.language.bare(end.piece) else ""
        own, key = self._own_network(call, ending), (key_of(call.entries), ending)
        if key not in shared.parts:
            shared.parts[key] = Part(len(shared.parts), f"{{{call.name}}}{ending}", own)
            network.spend(own.letters)
        shared.letters[key[0]] += own.letters
        network.link(end.state, [Label(Kind.CALL, shared.parts[key].number)], (), called := network.new_state())
        named = () if call.slot is None else (Tag(Operation.NAME, call.slot, 0),)
        for number, context in enumerate(shared.contexts(call.entries)):
            for way_out in (2 * number, 2 * number + 1) if allows(self.block, context) else ():
                tags = named + self._copied(context) + end.tags
                network.link(called, [Label(Kind.RETURN, way_out)], tags, target)

    def _permutation(self, items: list[syntax.Expression], ends: list[Loose], origin: Text) -> list[Loose]:
        """One state for each set of items that has been said."""
        if len(items) > MOST_PERMUTED:
            raise fault(origin, f"at most {MOST_PERMUTED} parts may come in any order, and this has {len(items)}")
        states = [self.join(ends)]
        for said in range(1, 1 << len(items)):
            last = [(item, states[said ^ 1 << number]) for number, item in enumerate(items) if said >> number & 1]
            states.append(self.join([end for item, state in last for end in self.expand(item, [Loose(state)], origin)]))
        return [Loose(states[-1])]


def _add_sentence(expander: _Expander, sentence: Text, end: End) -> None:
    network, block = expander.network, expander.block
    start = network.begin(sentence)
    item = with_context(_parse(sentence), block, lambda name: _parse(expander.rule(name, sentence)))
    needs = " and ".join(f"'{key}'" for key in [*block.requires, *block.excludes])
    problem: str | None = f"no value of its lists suits its context {needs}"
    if item and (ends := expander.expand(item, [Loose(start)], sentence)):
        fixed = tuple(Tag(Operation.DEFAULT, slot, value) for slot, value in block.slots.items())
        network.link(expander.join(ends), (), fixed, last := network.new_state())
        if not (problem := why_never_heard(network, start, last, sentence, with_slots=bool(expander.intent))):
            network.ends[last] = end
            return
    network.drop_last_sentence()
    network.left_out.append(f"{sentence.place}: '{sentence[:200]}' is left out: {problem}")


@contextmanager
def _blaming(sentence: Text) -> Iterator[None]:
    try:
        yield
    except (TooLargeError, RecursionError, OverflowError):
        raise fault(sentence, f"with '{sentence[:80]}' the sentences are nested too deeply, or have over "
                    f"{MOST_LETTERS} letters; use fewer or shorter lists") from None  # fmt: skip


def expand(
    intents: dict[Text, list[Block]],
    vocabulary: Vocabulary,
    writing: Writing | None = None,
    shared: SharedLists | None = None,
) -> Network:
    """With no `writing` they are not commands, and their slots mean nothing."""
    network = Network()
    for number, (name, blocks) in enumerate(intents.items()):
        sentences = ((block, sentence) for block in blocks for sentence in block.sentences)
        for rank, (block, sentence) in enumerate(sentences):
            expander = _Expander(network, vocabulary, writing or Writing(), shared, block, name if writing else "")
            with _blaming(sentence):
                _add_sentence(expander, sentence, End(number, rank))
    if intents and not network.ends:
        raise ConfigError(network.left_out[0])
    return network


def expand_skip_words(templates: list[Text], scope: Scope, vocabulary: Vocabulary) -> Network:
    network = Network()
    network.ends[end := network.new_state()] = End(0)
    expander = _Expander(network, vocabulary, Writing(), None, Block([], scope))
    for template in templates:
        with _blaming(template):
            network.link(expander.join(expander.template(template, [Loose(network.begin(template))])), (), (), end)
    if WILDCARD in network.words:
        raise fault(templates[0], "a skip word cannot have a wildcard, since any speech would then be passed over")
    network.drop_tags(network.start)
    return network
