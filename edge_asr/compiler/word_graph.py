"""G: the network of words, with one path for each sentence of each intent, and with costs.

It walks the sets of states that a sequence of words can reach, as determinizing does. Where two paths with the same
words meet, only the earlier stays. Costs depend on the words alone, so intents that share a sentence tie exactly,
and the decoder takes the first that is enabled. The call of a shared list counts as one word. Paths that have the same
words only by way of such a list stay apart, and the decoder chooses between them, by intent and then by rank.
"""

import math
from collections import defaultdict, deque
from collections.abc import Container, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ..config.tree import Text
from ..errors import UsageError
from ..events import Meaning
from ..graphs.labels import ENDS, NAT, WILDCARD, Kind, Label, Operation, Tag
from ..graphs.slots import fold_slots
from .acceptor import Acceptor, Builder, optimised
from .network import Network, Symbol, Tags, TooLargeError

MOST_CLASHES, MOST_SUSPECTS = 20, 500
MOST_WORK = 400_000  # States in all the subsets that are entered.
CHARACTER_WORDS = 2  # Counted for each character of a code. If they cost less, "kilo" becomes "kilo oh".
LAST_RANK = 255
SKIP_WORDS = "skip words"  # The name of their graph.
Subset = tuple[int, ...]


class Clash(NamedTuple):
    """One sentence with two meanings."""

    words: tuple[str, ...]
    kept: Meaning
    dropped: Meaning


class Example(NamedTuple):
    words: tuple[Symbol, ...]
    tags: dict[int, Tags]  # For each state of the subset.


class Arrival(NamedTuple):
    source: int
    tags: Tags


class After(Enum):
    """The symbol by which a subset was entered, where that matters."""

    WORD = auto()
    CONTESTED_WORD = auto()  # Another path may go on: in or beside a shared list, or a code that is one behind.
    WILDCARD = auto()
    CALL = auto()


@dataclass(frozen=True)
class Surroundings:
    """What a graph needs to know beyond its own network."""

    names: Sequence[str]  # Of its intents; or for a shared list, its own.
    word_cost: int | None = None  # In place of that of the choice among the words.
    skips: Acceptor | None = None  # What may be said between any two words.
    skip_words: frozenset[str] = frozenset()
    parts: Sequence["WordGraph"] = ()  # The graphs that calls refer to, of which the skip words' is the last.
    contested: Container[str] = ()
    is_part: bool = False
    ranked: bool = False


def _character(tags: Tags) -> Tag | None:
    return next((tag for tag in tags if tag.operation == Operation.CHARACTER), None)


class WordGraph:
    def __init__(self, network: Network, around: Surroundings) -> None:
        self._network, self._around, self.parts = network, around, around.parts
        self._work = self._suspects = 0
        self._closures: dict[int, list[tuple[int, Tags]]] = {}
        self._builder = Builder()
        self._numbers: dict[tuple[Subset, After], int] = {}
        self._waiting: deque[tuple[Subset, After, Example]] = deque()
        self.name, self.clashes = around.names[0], list[Clash]()
        self._enter([(network.start, Arrival(-1, ()))], "start", "", 0, Example((), {-1: ()}))
        while self._waiting:
            self._leave(*self._waiting.popleft())
        self.acceptor: Acceptor = optimised(self._builder.graph("start", "end"))
        del self._builder, self._closures, self._numbers
        spoken = network.words.union(*(part.words for part in self.parts if part.name != SKIP_WORDS))
        self.words: set[str] = spoken | around.skip_words
        self.skip_words = around.skip_words - spoken

    @property
    def last_sentence(self) -> Text:
        """To blame for a limit that only the whole passes."""
        self._network.blame(len(self._network.arcs))
        return self._network.at_work

    @property
    def most_words(self) -> float:
        """In one sentence."""
        if self._around.skips or self.parts or WILDCARD in self.words:
            return math.inf
        return self._network.most_words_ahead()[self._network.start]

    def _closure(self, start: int) -> list[tuple[int, Tags]]:
        """The states that read a word or end a sentence, reached with no word, in order of priority."""
        if start not in self._closures:
            found: dict[tuple[int, Tags], None] = {}
            ways: dict[int, int] = defaultdict(int)
            stack: list[tuple[int, Tags]] = [(start, ())]
            while stack:
                state, tags = place = stack.pop()
                if place not in found and ways[state] < 2:  # A second way in is enough to report a clash.
                    found[place] = None
                    ways[state] += 1
                    stack += [
                        (arc.target, tags + arc.tags) for arc in reversed(self._network.arcs[state]) if not arc.word
                    ]
            self._closures[start] = [
                place for place in found if self._reads(place[0]) or place[0] in self._network.ends
            ]
        return self._closures[start]

    def _reads(self, state: int) -> bool:
        return any(arc.word for arc in self._network.arcs[state])

    def _after(self, symbol: Symbol, subset: Subset, tags: Tags) -> After:
        if isinstance(symbol, Label) and symbol.kind == Kind.CALL:
            return After.CALL
        if symbol == WILDCARD:
            return After.WILDCARD
        contested = symbol in self._around.contested if isinstance(symbol, str) else symbol.number % 2
        contested = contested or bool(_character(tags))
        return After.CONTESTED_WORD if contested and not any(map(self._reads, subset)) else After.WORD

    def _enter(
        self, moves: list[tuple[int, Arrival]], origin: int | str, symbol: Symbol, cost: int, before: Example
    ) -> None:
        words = (*before.words, symbol) if symbol else ()
        arrivals: dict[int, Arrival] = {}
        example = Example(words, {})
        for target, move in moves:
            for state, tags in self._closure(target):
                so_far = before.tags[move.source] + move.tags + tags
                if state not in arrivals:
                    arrivals[state], example.tags[state] = Arrival(move.source, move.tags + tags), so_far
                elif so_far != example.tags[state]:
                    self._suspect(words, (state, example.tags[state]), (state, so_far))
        subset = tuple(arrivals)
        self._work += 1 + len(subset)
        if self._work > MOST_WORK:
            raise TooLargeError
        if (key := (subset, self._after(symbol, subset, moves[0][1].tags))) not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._waiting.append((*key, example))
        label = Label(Kind.WORD, symbol, cost) if isinstance(symbol, str) else symbol._replace(cost=cost)
        for state, (source, tags) in arrivals.items():
            labels = [*([label] if symbol else []), *(Label(Kind.TAG, tag) for tag in tags)]
            node = (origin, source, "direct") if symbol == WILDCARD else (origin, source) if symbol else origin
            self._builder.path(node, labels, (self._numbers[key], state, "direct"))

    def _add_skips(self, node: Hashable, skips: Acceptor) -> None:
        self._builder.arc(node, None, (node, skips.start))
        for source, arcs in enumerate(skips.arcs):
            for label, _, target in arcs:
                if label.kind in ENDS:
                    self._builder.arc((node, source), None, node)
                else:
                    self._builder.arc((node, source), label, (node, target))

    def _leave(self, subset: Subset, after: After, example: Example) -> None:
        """A state's "direct" node comes before any skip word. Those beside a wildcard are part of it, and those at the
        edges of a shared list are its caller's."""
        number, network, around = self._numbers[subset, after], self._network, self._around
        network.blame(max(subset, default=0))
        moves: dict[Symbol, list[tuple[int, Arrival]]] = defaultdict(list)
        skippable = after not in (After.CALL, After.WILDCARD) and (example.words or not around.is_part)
        for state in subset:
            for arc in (arc for arc in network.arcs[state] if arc.word):
                moves[arc.word].append((arc.target, Arrival(state, arc.tags)))
            self._builder.arc((number, state, "direct"), None, (number, state))
            if around.skips and skippable and (not around.is_part or self._reads(state)):
                self._add_skips((number, state), around.skips)
        ends = sorted((network.ends[state], state) for state in subset if state in network.ends and example.words)
        choice = round(NAT * math.log(len(moves) + bool(ends))) if moves and after != After.CALL else 0
        cost = choice if around.word_cost is None else around.word_cost
        goes_on = (moves or after != After.WORD) and self.name != SKIP_WORDS
        kind = Kind.OPEN_INTENT if goes_on else Kind.INTENT
        for intent, (end, state) in {end.intent: (end, state) for end, state in reversed(ends)}.items():
            ranks = [Label(Kind.RANK, min(end.rank, LAST_RANK))] if around.ranked and end.rank else []
            node = (number, state, "direct") if around.is_part else (number, state)
            self._builder.path(node, [*ranks, Label(kind, intent, choice if around.word_cost is None else 0)], "end")
        for _, state in ends[1:] if not around.is_part else ():
            self._suspect(example.words, (ends[0][1], example.tags[ends[0][1]]), (state, example.tags[state]))
        characters = {symbol: _character(targets[0][1].tags) for symbol, targets in moves.items()}
        spelt = CHARACTER_WORDS * len(set(characters.values()) - {None})
        for symbol, targets in moves.items():
            # A character's cost depends on its alphabet alone, so that its ways to one place are minimized together.
            own = round(NAT * math.log(spelt)) if characters[symbol] and around.word_cost is None else cost
            self._enter(targets, number, symbol, own, example)

    def _meaning(self, state: int, tags: Tags) -> tuple[list[Symbol], Meaning]:
        """With the words of the first way on to an end."""
        words: list[Symbol] = []
        while state not in self._network.ends:
            word, more, state = self._network.arcs[state][0]
            words, tags = [*words, word], tags + more
        if self._around.is_part:
            name, tags = "", (*tags, Tag(Operation.NAME, self.name, 0))
        else:  # What a shared list gives is not known here.
            name = self._around.names[self._network.ends[state].intent]
            tags = tuple(Tag(Operation.VALUE, t.slot, '"..."') if t.operation == Operation.NAME else t for t in tags)
        return words, Meaning(name, fold_slots((tag, WILDCARD) for tag in tags))

    def _suspect(self, words: tuple[Symbol, ...], kept: tuple[int, Tags], dropped: tuple[int, Tags]) -> None:
        """Other tags may still come to the same meaning."""
        self._suspects += 1
        if len(self.clashes) < MOST_CLASHES and self._suspects < MOST_SUSPECTS:
            with suppress(UsageError, IndexError):  # It is too long to be spoken, or leads nowhere.
                (rest, first), (_, second) = self._meaning(*kept), self._meaning(*dropped)
                clash = Clash(tuple(filter(None, map(self._shown, (*words, *rest)))), first, second)
                self.clashes += [clash] * (first != second and clash not in self.clashes)

    def _shown(self, symbol: Symbol) -> str:
        if isinstance(symbol, str):
            return symbol
        return self.parts[symbol.number].name if symbol.kind == Kind.CALL else ""
