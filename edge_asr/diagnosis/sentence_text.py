"""A grammar's sentences as text: samples of them, and what a typed one would give."""

import random
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..compiler.acceptor import Acceptor, Arc
from ..compiler.network import reachable
from ..compiler.vocabulary import Vocabulary
from ..compiler.word_graph import SKIP_WORDS, Clash, WordGraph
from ..config.tree import Text
from ..errors import UsageError
from ..events import Meaning
from ..graphs.labels import ENDS, WILDCARD, Kind, Label, Tag
from ..graphs.slots import fold_slots
from ..lang import Before

MAIN = -1
MOST_SHOWN = 12
MOST_TRIES = 5000  # Words that are followed in the search for clashes.


class Place(NamedTuple):
    part: int
    state: int
    caller: "Place | None" = None  # The state whose arcs are the returns.


class Passed(NamedTuple):
    tags: tuple[tuple[Tag, str], ...] = ()  # Each with a wildcard's words.
    rank: int = 0


Ways = dict[Place, Passed]  # Where the words so far lead.


def _exit(label: Label) -> int:
    return 2 * label.number + (label.kind == Kind.OPEN_INTENT)


def _ends_in(label: Label, intents: frozenset[int]) -> bool:
    return label.kind in ENDS and label.value in intents


def _leading_to(graph: Acceptor, intents: frozenset[int]) -> set[int]:
    symbols = [n for n, label in enumerate(graph.labels, 1) if _ends_in(label, intents)]
    last = graph.rows["source"][np.isin(graph.rows["symbol"], symbols)]
    return reachable(last.tolist(), graph.sources.__getitem__)


class _Sampler:
    def __init__(self, words: WordGraph, rng: random.Random) -> None:
        self.words, self.rng = words, rng
        self._useful: dict[tuple[int, frozenset[int]], set[int]] = {}

    def _is_skip(self, label: Label) -> bool:
        if label.kind == Kind.CALL:
            return self.words.parts[label.number].name == SKIP_WORDS
        return label.value in self.words.skip_words

    def walk(self, graph: Acceptor, intents: frozenset[int], said: list[str]) -> int:
        """Adds the words of a path to one of the intents, which it returns."""
        if (key := (id(graph), intents)) not in self._useful:
            self._useful[key] = _leading_to(graph, intents)
        useful, state = self._useful[key], graph.start
        while state in useful:
            arcs = [arc for arc in graph.arcs[state] if arc.target in useful or _ends_in(arc.label, intents)]
            direct = [arc for arc in arcs if arc.target != state and not self._is_skip(arc.label)]
            label, _, state = self.rng.choice(direct or arcs)
            if label.kind in ENDS:
                return label.number
            if label.kind == Kind.WORD:
                said.append(str(label.value))
            elif label.kind == Kind.CALL:
                onward = {arc.label.number // 2: arc.target for arc in graph.arcs[state] if arc.target in useful}
                state = onward[self.walk(self.words.parts[label.number].acceptor, frozenset(onward), said)]
        return MAIN

    def sentence(self, intent: int) -> str:
        self.walk(self.words.acceptor, frozenset([intent]), said := list[str]())
        return " ".join(said)


def samples(words: WordGraph, intent: int, count: int, rng: random.Random) -> list[str]:
    sampler = _Sampler(words, rng)
    return [text for text in dict.fromkeys(sampler.sentence(intent) for _ in range(3 * count)) if text][:count]


def samples_by_intent(words: WordGraph | None, intents: Iterable[str], count: int) -> dict[str, list[str]]:
    rng = random.Random(0)
    return {str(name): samples(words, number, count, rng) for number, name in enumerate(intents) if words}


class _Follower:
    def __init__(self, words: WordGraph, *, skipping: bool = True) -> None:
        self.graphs = [*(part.acceptor for part in words.parts), words.acceptor]
        self._called = [skipping or part.name != SKIP_WORDS for part in words.parts]
        self._states: dict[tuple[int, int], tuple[dict[str, list[int]], list[Arc]]] = {}

    def _state(self, place: Place) -> tuple[dict[str, list[int]], list[Arc]]:
        if (key := (place.part, place.state)) not in self._states:
            words, others = self._states[key] = defaultdict(list), list[Arc]()
            for arc in self.graphs[place.part].arcs[place.state]:
                if arc.label.kind == Kind.WORD:
                    words[str(arc.label.value)].append(arc.target)
                else:
                    others.append(arc)
        return self._states[key]

    def words(self, place: Place) -> dict[str, list[int]]:
        """The states that each leads to."""
        return self._state(place)[0]

    def arcs(self, place: Place) -> list[Arc]:
        """Those with no word."""
        return self._state(place)[1]

    def _silent_moves(self, place: Place, passed: Passed, wildcard: str) -> Iterator[tuple[Place, Passed]]:
        for label, _, target in self.arcs(place):
            onward = place._replace(state=target)
            if isinstance(label.value, Tag):
                yield onward, passed._replace(tags=(*passed.tags, (label.value, wildcard)))
            elif label.kind == Kind.RANK:
                yield onward, passed._replace(rank=label.number)
            elif label.kind == Kind.CALL and self._called[label.number]:
                yield Place(label.number, self.graphs[label.number].start, onward), passed
            elif label.kind in ENDS and (caller := place.caller):
                returns = (arc.target for arc in self.arcs(caller) if arc.label.value == _exit(label))
                yield from ((caller._replace(state=state), passed) for state in returns)

    def closed(self, ways: Ways, wildcard: str = "") -> Ways:
        stack = list(ways.items())
        while stack:
            for place, passed in self._silent_moves(*stack.pop(), wildcard):
                if place not in ways:
                    ways[place] = passed
                    stack.append((place, passed))
        return ways

    def start(self) -> Ways:
        return self.closed({Place(MAIN, self.graphs[MAIN].start): Passed()})

    def ends(self, ways: Ways) -> list[tuple[int, Passed]]:
        """The intents that are complete, in the order of priority. Words that are listed come before a wildcard."""
        found = [
            (arc.label.number, passed)
            for place, passed in ways.items()
            for arc in self.arcs(place)
            if arc.label.kind in ENDS and place.part == MAIN
        ]
        return sorted(found, key=lambda end: (any(said for _, said in end[1].tags), end[0], end[1].rank))

    def after(self, ways: Ways, word: str, wildcard: str = "") -> Ways:
        onward = ((place, passed, self.words(place).get(word, ())) for place, passed in reversed(ways.items()))
        reached = {place._replace(state=state): passed for place, passed, states in onward for state in states}
        return self.closed(reached, wildcard)


def _follow(words: WordGraph, typed: list[str], vocabulary: Vocabulary, follower: _Follower) -> list[Ways]:
    """Where each number of tokens leads."""
    language, places = vocabulary.language, [follower.start()]
    befores: list[Before] = ["", *map(language.kind_of, typed)]
    for end, token in enumerate(typed, 1):
        reached: Ways = {}
        for start in range(end) if WILDCARD in words.words else ():
            reached |= follower.after(places[start], WILDCARD, " ".join(typed[start:end]))
        readings = vocabulary.read(token, Text(token, "the text"), befores[end - 1])
        for reading in reversed([*readings, *language.spelt_out(token)]):
            ways = places[-1]
            for word in reading:
                ways = follower.after(ways, word)
            reached |= ways
        places.append(reached)
    return places


def understand(words: WordGraph, text: str, vocabulary: Vocabulary, intents: list[str]) -> Meaning | str:
    """The meaning, or else why there is none. A wildcard's slot has the words that it would match."""
    typed, follower = vocabulary.language.tokens(text), _Follower(words)
    places = _follow(words, typed, vocabulary, follower)
    for intent, passed in follower.ends(places[-1]):
        try:
            return Meaning(intents[intent], fold_slots(passed.tags))
        except UsageError as error:
            return str(error)
    matched = max(n for n, ways in enumerate(places) if ways)
    expected = {word for place in places[matched] for word in follower.words(place)}
    shown = sorted(expected - words.skip_words)
    choices = ", ".join(shown[:MOST_SHOWN] + [f"and {len(shown) - MOST_SHOWN} more"] * bool(shown[MOST_SHOWN:]))
    problem = "it is not finished" if matched == len(typed) else f"'{typed[matched]}' does not fit"
    place = f"after '{' '.join(typed[:matched])}' may come" if matched else "a sentence begins with"
    return f"{problem}; {place}: {choices or 'nothing'}"


def clashes_across_lists(words: WordGraph, intents: list[str]) -> Iterator[Clash]:
    """The compiler does not look inside a shared list. Here it is followed only by words that are also met elsewhere,
    and by one other word to get past it."""
    follower, seen = _Follower(words, skipping=False), set[frozenset[Place]]()
    waiting = deque([(tuple[str, ...](), follower.start())])
    tries = 0
    while waiting and tries < MOST_TRIES:
        said, ways = waiting.popleft()
        with suppress(UsageError):
            meanings = [Meaning(intents[intent], fold_slots(passed.tags)) for intent, passed in follower.ends(ways)]
            yield from [Clash(said, meanings[0], other) for other in meanings if other != meanings[0]][:1]
        offers: dict[str, set[Place | None]] = defaultdict(set)
        for place in ways:
            for word in follower.words(place):
                offers[word].add(place.caller)
        others = set({frozenset(callers): word for word, callers in offers.items()}.values())
        for word in (word for word, callers in offers.items() if None in callers or len(callers) > 1 or word in others):
            tries += 1
            if (places := frozenset(onward := follower.after(ways, word))) not in seen:
                seen.add(places)
                waiting.append(((*said, word), onward))
