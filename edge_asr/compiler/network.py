"""A network of words with no cycles, in which earlier arcs have priority."""

from typing import NamedTuple

from .labels import Tag

MOST_ARCS = 400_000
Tags = tuple[Tag, ...]


class TooLargeError(Exception):
    pass


class Arc(NamedTuple):
    word: str  # Empty if the arc only has tags.
    tags: Tags  # They follow the word.
    target: int


class Network:
    def __init__(self) -> None:
        self.arcs: list[list[Arc]] = []
        self.intents: dict[int, int] = {}  # By the state in which each one's sentences end.
        self.start = self.new_state()
        self._size = 0

    def new_state(self) -> int:
        self.arcs.append([])
        return len(self.arcs) - 1

    def spend(self, amount: int) -> None:
        self._size += amount
        if self._size > MOST_ARCS:
            raise TooLargeError

    def link(self, source: int, words: list[str] | tuple[str, ...], tags: Tags, target: int) -> None:
        self.spend(max(len(words), 1))
        for word in words[:-1]:
            self.arcs[source].append(Arc(word, (), source := self.new_state()))
        self.arcs[source].append(Arc(words[-1] if words else "", tags, target))
