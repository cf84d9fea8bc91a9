"""G: the network of words, with one path for each sentence of each intent, and with costs.

It walks the sets of states that a sequence of words can reach, as determinizing does. Where two paths with the same
words meet, only the earlier stays. Costs depend on the words alone, so intents that share a sentence tie exactly,
and the decoder takes the first that is enabled.
"""

import math
from collections import defaultdict, deque
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NamedTuple

from ..graphs.labels import NAT, WILDCARD, Kind, Label
from .acceptor import Acceptor, Builder, optimised
from .network import Network, Tags, TooLargeError
from .spelling import Words

MOST_CLASHES = 20
MOST_WORK = 200_000  # States in all the subsets that are entered.
Subset = tuple[int, ...]


@dataclass(frozen=True)
class Meaning:
    intent: int
    tags: Tags


@dataclass(frozen=True)
class Clash:
    """One sentence with two meanings."""

    words: tuple[str, ...]
    kept: Meaning
    dropped: Meaning


class Example(NamedTuple):
    words: tuple[str, ...]
    tags: dict[int, Tags]  # For each state of the subset.


class Arrival(NamedTuple):
    source: int
    tags: Tags


class WordGraph:
    def __init__(self, network: Network, skip_words: list[Words], skip_cost: int, weighted: bool) -> None:
        self._network, self._weighted = network, weighted
        self._work = 0
        self._skips = [[Label(Kind.WORD, word, skip_cost) for word in words] for words in skip_words if words]
        self._closures: dict[int, list[tuple[int, Tags]]] = {}
        self._builder = Builder()
        self._numbers: dict[Subset, int] = {}
        self._waiting: deque[tuple[Subset, Example]] = deque()
        self.clashes: list[Clash] = []
        self._enter([(network.start, Arrival(-1, ()))], "start", None, Example((), {-1: ()}))
        while self._waiting:
            self._leave(*self._waiting.popleft())
        self.acceptor: Acceptor = optimised(self._builder.graph("start", "end"))
        self.words = {arc.word for arcs in network.arcs for arc in arcs} - {""}
        self.skip_words = {word for words in skip_words for word in words} - self.words
        self.words |= self.skip_words

    @property
    def most_words(self) -> float:
        """In one sentence."""
        if self.skip_words or WILDCARD in self.words:
            return math.inf
        arcs, longest = self._network.arcs, [0] * len(self._network.arcs)
        for state in TopologicalSorter({n: {arc.target for arc in own} for n, own in enumerate(arcs)}).static_order():
            longest[state] = max((bool(arc.word) + longest[arc.target] for arc in arcs[state]), default=0)
        return longest[self._network.start]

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
            self._closures[start] = [place for place in found if self._stops(place[0])]
        return self._closures[start]

    def _stops(self, state: int) -> bool:
        return state in self._network.intents or any(arc.word for arc in self._network.arcs[state])

    def _enter(self, moves: list[tuple[int, Arrival]], origin: int | str, word: Label | None, before: Example) -> None:
        words = (*before.words, str(word.value)) if word else ()
        arrivals: dict[int, Arrival] = {}
        example = Example(words, {})
        for target, move in moves:
            for state, tags in self._closure(target):
                so_far = before.tags[move.source] + move.tags + tags
                if state not in arrivals:
                    arrivals[state], example.tags[state] = Arrival(move.source, move.tags + tags), so_far
                elif sorted(so_far) != sorted(example.tags[state]):
                    self._report(words, state, example.tags[state], so_far)
        subset = tuple(arrivals)
        self._work += 1 + len(subset)
        if self._work > MOST_WORK:
            raise TooLargeError
        if subset not in self._numbers:
            self._numbers[subset] = len(self._numbers)
            self._waiting.append((subset, example))
        for state, (source, tags) in arrivals.items():
            labels = [*([word] if word else []), *(Label(Kind.TAG, tag) for tag in tags)]
            self._builder.path((origin, source) if word else origin, labels, (self._numbers[subset], state))

    def _leave(self, subset: Subset, example: Example) -> None:
        number, network = self._numbers[subset], self._network
        network.blame(max(subset, default=0))
        moves: dict[str, list[tuple[int, Arrival]]] = defaultdict(list)
        for state in subset:
            for arc in (arc for arc in network.arcs[state] if arc.word):
                moves[arc.word].append((arc.target, Arrival(state, arc.tags)))
            for skip in self._skips:
                self._builder.path((number, state), skip, (number, state))
        ends = sorted((network.intents[state], state) for state in subset if state in network.intents and example.words)
        cost = round(NAT * math.log(len(moves) + bool(ends))) if self._weighted and moves else 0
        kind = Kind.OPEN_INTENT if moves or example.words[-1:] == (WILDCARD,) else Kind.INTENT
        for intent, state in ends:
            self._builder.arc((number, state), Label(kind, intent, cost), "end")
        if len(ends) > 1 and len(self.clashes) < MOST_CLASHES:
            self.clashes.append(
                Clash(example.words, *(Meaning(intent, example.tags[state]) for intent, state in ends[:2]))
            )
        for word, targets in moves.items():
            self._enter(targets, number, Label(Kind.WORD, word, cost), example)

    def _report(self, words: tuple[str, ...], state: int, kept: Tags, dropped: Tags) -> None:
        if len(self.clashes) < MOST_CLASHES:
            rest: Tags = ()
            while state not in self._network.intents:
                word, tags, state = self._network.arcs[state][0]
                words, rest = (*words, word) if word else words, rest + tags
            intent = self._network.intents[state]
            self.clashes.append(Clash(words, Meaning(intent, kept + rest), Meaning(intent, dropped + rest)))
