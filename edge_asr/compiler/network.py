"""A network of words with no cycles, in which earlier arcs have priority."""

from bisect import bisect
from typing import NamedTuple

from ..config.tree import Text
from ..errors import ConfigError
from ..graphs.labels import Tag

MOST_LETTERS = 400_000  # Each has about one phone, and so three states, in the end.
Tags = tuple[Tag, ...]


class TooLargeError(ConfigError):
    """Whoever knows the sentence at fault names it in an error of its own."""

    def __str__(self) -> str:
        return "the graph would be too large; use fewer words or shorter lists"


class Arc(NamedTuple):
    word: str  # Empty if the arc only has tags.
    tags: Tags  # They follow the word.
    target: int


class Network:
    def __init__(self) -> None:
        self.arcs: list[list[Arc]] = []
        self.intents: dict[int, int] = {}  # By the state in which each one's sentences end.
        self.start = self.new_state()
        self.left_out: list[str] = []
        self.at_work = Text("", "")  # The sentence to blame if the network grows too large.
        self._sentences: list[tuple[int, Text]] = []
        self._size = 0

    def begin(self, sentence: Text) -> int:
        """Returns the sentence's first state."""
        self.at_work = sentence
        self._sentences.append((start := self.new_state(), sentence))
        self.link(self.start, (), (), start)
        return start

    def blame(self, state: int) -> None:
        self.at_work = self._sentences[max(bisect(self._sentences, state, key=lambda pair: pair[0]) - 1, 0)][1]

    def new_state(self) -> int:
        self.arcs.append([])
        return len(self.arcs) - 1

    def spend(self, amount: int) -> None:
        self._size += amount
        if self._size > MOST_LETTERS:
            raise TooLargeError

    def link(self, source: int, words: list[str] | tuple[str, ...], tags: Tags, target: int) -> None:
        self.spend(max(sum(map(len, words)), 1))
        for word in words[:-1]:
            self.arcs[source].append(Arc(word, (), source := self.new_state()))
        self.arcs[source].append(Arc(words[-1] if words else "", tags, target))
