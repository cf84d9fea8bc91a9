"""A network of words with no cycles, in which earlier arcs have priority."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..config.tree import Text
from ..errors import ConfigError
from ..graphs.labels import Label, Tag

MOST_LETTERS = 400_000  # Each has about one phone, and so three states, in the end.
CALL_LETTERS = 4  # What a call of a shared list counts as.
Tags = tuple[Tag, ...]
Symbol = str | Label  # A word; or the CALL of a shared list, or a RETURN from it by one of its exits.


class TooLargeError(ConfigError):
    """Whoever knows the sentence at fault names it in an error of its own."""

    def __str__(self) -> str:
        return "the graph would be too large; use fewer words or shorter lists"


class Arc(NamedTuple):
    word: Symbol  # Empty if the arc only has tags.
    tags: Tags  # They follow the word.
    target: int


class End(NamedTuple):
    intent: int  # In a shared list: which of its contexts the entry has.
    rank: int = 0  # The sentence's place in its intent.


def reachable(starts: Iterable[int], onward: Callable[[int], Iterable[int]]) -> set[int]:
    stack = list(found := set(starts))
    while stack:
        stack += (new := set(onward(stack.pop())) - found)
        found |= new
    return found


class Network:
    def __init__(self) -> None:
        self.arcs: list[list[Arc]] = []
        self.ends: dict[int, End] = {}
        self.start = self.new_state()
        self.left_out: list[str] = []
        self.at_work = Text("", "")  # The sentence to blame if the network grows too large.
        self._sentences: list[tuple[int, Text]] = []
        self.letters = self._work = 0

    def begin(self, sentence: Text) -> int:
        """Returns the sentence's first state."""
        self.at_work = sentence
        self._sentences.append((start := self.new_state(), sentence))
        self.link(self.start, (), (), start)
        return start

    def drop_last_sentence(self) -> None:
        del self.arcs[self._sentences.pop()[0] :], self.arcs[self.start][-1]

    def blame(self, state: int) -> None:
        if self._sentences:
            self.at_work = self._sentences[max(bisect(self._sentences, state, key=lambda pair: pair[0]) - 1, 0)][1]

    def new_state(self) -> int:
        self.arcs.append([])
        return len(self.arcs) - 1

    def spend(self, amount: int) -> None:
        self._work += amount
        if self._work > MOST_LETTERS:
            raise TooLargeError

    def link(self, source: int, words: Sequence[Symbol], tags: Tags, target: int) -> None:
        letters = sum(len(word) if isinstance(word, str) else CALL_LETTERS for word in words)
        self.letters += letters
        self.spend(max(letters, 1))
        for word in words[:-1]:
            self.arcs[source].append(Arc(word, (), source := self.new_state()))
        self.arcs[source].append(Arc(words[-1] if words else "", tags, target))

    def drop_tags(self, first: int) -> None:
        """From the arcs that leave this state and all later ones."""
        self.arcs[first:] = [[arc._replace(tags=()) for arc in arcs] for arcs in self.arcs[first:]]

    def in_order(self, start: int) -> Iterator[int]:
        """The states from `start` on, each after all that lead to it."""
        entering, order = Counter(arc.target for arcs in self.arcs[start:] for arc in arcs), [start]
        for state in order:
            yield state
            for arc in self.arcs[state]:
                entering[arc.target] -= 1
                if not entering[arc.target]:
                    order.append(arc.target)

    def can_be_silent(self, source: int, targets: set[int]) -> bool:
        silently = reachable([source], lambda state: (arc.target for arc in self.arcs[state] if not arc.word))
        return not silently.isdisjoint(targets)

    @property
    def words(self) -> set[str]:
        return {arc.word for arcs in self.arcs for arc in arcs if isinstance(arc.word, str)} - {""}

    def most_words_ahead(self) -> list[int]:
        """For each state."""
        ahead = [0] * len(self.arcs)
        for state in reversed(list(self.in_order(self.start))):
            ahead[state] = max((bool(arc.word) + ahead[arc.target] for arc in self.arcs[state]), default=0)
        return ahead

    @property
    def followed_words(self) -> set[str]:
        """Those after which a sentence may go on."""
        ahead = self.most_words_ahead()
        return {str(arc.word) for arcs in self.arcs for arc in arcs if ahead[arc.target]} & self.words
