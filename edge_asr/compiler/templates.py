"""Sentence templates, in Home Assistant's syntax, to a network of words and tags."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hassil import expression as syntax
from hassil import parse_sentence
from hassil.parser import ParseError

from ..config.grammar import LARGEST_NUMBER, Block, Range, Scope
from ..config.tree import Text, fault, suggestion
from ..errors import ConfigError
from .labels import Operation, Tag
from .lexicon import Lexicon
from .network import MOST_ARCS, Network, Tags, TooLargeError
from .numbers import add_range
from .spelling import spoken_words

MOST_PERMUTED = 8
SYNTAX_SIGNS = set("()[]{}<>|;\\")


class Loose(NamedTuple):
    """The end of a path. Its last word may not be whole yet, since `light[s]` joins pieces."""

    state: int
    piece: str = ""
    tags: Tags = ()
    origin: Text | None = None


class Vocabulary:
    """Reads typed words, and collects those with no pronunciation, so that one message names them all."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.unknown: dict[str, Text] = {}

    def read(self, typed: str, origin: Text) -> list[str]:
        words = [typed.lower()] if self.lexicon.is_own(typed.lower()) else spoken_words(typed, self.lexicon)
        self.unknown.update({word: origin for word in words if word not in self.lexicon and word not in self.unknown})
        return words

    def require_known(self) -> None:
        if self.unknown:
            lines = [f"{origin.place}: '{word}' is not in the dictionary" for word, origin in self.unknown.items()]
            more = [f"... and {len(lines) - 10} more"] if len(lines) > 10 else []
            advice = (
                "Check the spelling, or give a word's phones (ARPAbet) under `pronunciations`, as in:\n"
                "  pronunciations:\n    zigbee: Z IH G B IY"
            )
            raise ConfigError("\n".join([*lines[:10], *more, advice]))


def _parse(template: Text) -> syntax.Expression:
    if not SYNTAX_SIGNS.intersection(template):
        return syntax.TextChunk(template)
    try:
        return parse_sentence(template).expression
    except (ParseError, AssertionError):
        raise fault(template, f"cannot read '{template}': check that its brackets match, that none is empty, and that "
                    "no group mixes | and ;") from None  # fmt: skip


class _Expander:
    def __init__(self, network: Network, vocabulary: Vocabulary, scope: Scope) -> None:
        self.network, self.vocabulary, self.scope = network, vocabulary, scope
        self.inside: list[str] = []

    def join(self, ends: list[Loose]) -> int:
        """Ends the words under way, and brings their paths together."""
        if len(ends) == 1 and not ends[0].piece and not ends[0].tags:
            return ends[0].state
        state = self.network.new_state()
        for end in ends:
            words = self.vocabulary.read(end.piece, end.origin) if end.origin is not None else []
            self.network.link(end.state, words, end.tags, state)
        return state

    def template(self, template: Text, ends: list[Loose]) -> list[Loose]:
        return self._expand(_parse(template), ends, template)

    def _expand(self, item: syntax.Expression, ends: list[Loose], origin: Text) -> list[Loose]:
        self.network.spend(len(ends))
        if isinstance(item, syntax.TextChunk):
            return self._text(item.text, ends, origin)
        if isinstance(item, syntax.ListReference):
            return self._list(item, ends, origin)
        if isinstance(item, syntax.RuleReference):
            if item.rule_name not in self.scope.rules:
                raise fault(origin, f"unknown rule <{item.rule_name}>{suggestion(item.rule_name, self.scope.rules)}")
            with self._entering(f"<{item.rule_name}>", origin):
                return self.template(self.scope.rules[item.rule_name], ends)
        assert isinstance(item, syntax.Group)
        if isinstance(item, syntax.Permutation):
            return self._permutation(item.items, ends, origin)
        if isinstance(item, syntax.Alternative):
            if isinstance(item.items[0], syntax.Permutation) and isinstance(item.items[1], syntax.Sequence):
                raise fault(origin, "a group mixes | and ; here: put brackets around one of the two")
            return list(dict.fromkeys(end for choice in item.items for end in self._expand(choice, ends, origin)))
        for part in item.items:
            ends = self._expand(part, ends, origin)
        return ends

    def _text(self, text: str, ends: list[Loose], origin: Text) -> list[Loose]:
        pieces = ["", *text.split()] if text[:1].isspace() else text.split()
        for number, piece in enumerate([*pieces, ""] if text[-1:].isspace() else pieces):
            if number:
                ends = [Loose(self.join(ends))]
            if piece:
                ends = [end._replace(piece=end.piece + piece, origin=origin) for end in ends]
        return ends

    @contextmanager
    def _entering(self, name: str, origin: Text) -> Iterator[None]:
        if name in self.inside:
            raise fault(origin, f"{name} refers to itself")
        self.inside.append(name)
        yield
        self.inside.pop()

    def _list(self, reference: syntax.ListReference, ends: list[Loose], origin: Text) -> list[Loose]:
        name, slot = reference.list_name, None if reference.is_capture else reference.slot_name
        if inline := reference.get_inline_range():
            if not (inline[0] <= inline[1] <= LARGEST_NUMBER and inline[2]):
                raise fault(origin, f"the range {{{name}}} must run upwards, to {LARGEST_NUMBER} at most")
        elif name not in self.scope.lists:
            raise fault(
                origin, f"unknown list {{{name}}}{suggestion(name, self.scope.lists) or '; add it under `lists`'}"
            )
        entries = Range(*inline) if inline else self.scope.lists[name]
        if isinstance(entries, Range):
            return [Loose(add_range(self.network, self.join(ends), entries, slot))]
        found = []
        with self._entering(f"{{{name}}}", origin):
            for entry in entries:
                tags = () if slot is None else (Tag(Operation.VALUE, slot, entry.value),)
                found += [end._replace(tags=end.tags + tags) for end in self.template(entry.spoken, ends)]
        return found

    def _permutation(self, items: list[syntax.Expression], ends: list[Loose], origin: Text) -> list[Loose]:
        """One state for each set of items that has been said."""
        if len(items) > MOST_PERMUTED:
            raise fault(origin, f"at most {MOST_PERMUTED} parts may come in any order, and this has {len(items)}")
        states = [self.join(ends)]
        for said in range(1, 1 << len(items)):
            last = [(item, states[said ^ 1 << number]) for number, item in enumerate(items) if said >> number & 1]
            states.append(
                self.join([end for item, state in last for end in self._expand(item, [Loose(state)], origin)])
            )
        return [Loose(states[-1])]


def expand(intents: dict[Text, list[Block]], vocabulary: Vocabulary) -> Network:
    network = Network()
    for intent, blocks in enumerate(intents.values()):
        end = network.new_state()
        network.intents[end] = intent
        for block in blocks:
            expander = _Expander(network, vocabulary, block.scope)
            fixed = tuple(Tag(Operation.DEFAULT, slot, value) for slot, value in block.slots.items())
            for sentence in block.sentences:
                try:
                    network.link(network.start, (), (), start := network.new_state())
                    network.link(expander.join(expander.template(sentence, [Loose(start)])), (), fixed, end)
                except (TooLargeError, RecursionError):
                    raise fault(sentence, f"with '{sentence[:80]}' the sentences are nested too deeply, or need over "
                                f"{MOST_ARCS} steps; use fewer or shorter lists") from None  # fmt: skip
                if not any(arc.word for arcs in network.arcs[start:] for arc in arcs):
                    raise fault(sentence, f"'{sentence}' has no words to listen for")
    return network
