"""A folder for each language, named by its code. Its `__init__` is a `Language`."""

import re
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Literal, NamedTuple, Protocol, cast

Words = tuple[str, ...]
Sounds = tuple[str, ...]  # The names of phones.
Before = Literal["", "name", "number"]  # What the text before a word is, where that changes how it is read.
MOST_STEPS = 150_000  # A range with an odd step can need far more.
START, END, NEGATIVE_END = "start", "end", "negative end"


class Step(NamedTuple):
    source: Hashable
    words: Words
    target: Hashable
    add: float | None  # To the group of digits under way.
    times: int | None  # Ends the group, which counts this many times.
    characters: str  # Of a code.


class Ways(dict[Step, None]):
    """The ways of saying a value: steps from START to END, with no cycle. Earlier steps have priority."""

    n_asked = 0

    def step(
        self,
        source: Hashable,
        words: str,
        target: Hashable,
        add: float | None = None,
        times: int | None = None,
        characters: str = "",
    ) -> None:
        """`words` may be empty, or several choices with | between them. Raises OverflowError after MOST_STEPS."""
        self.n_asked += 1
        if self.n_asked > MOST_STEPS:
            raise OverflowError
        for choice in words.split("|"):
            self[Step(source, tuple(choice.split()), target, add, times, characters)] = None


class Rivals(Protocol):
    """What a speaker says in place of a word, for compiler/decoys.py."""

    MINOR: Container[str]
    MISTAKEN_FOR: Mapping[str, str]
    NEGATIONS: Iterable[Sounds]
    FOLLOWERS: Iterable[Sounds]

    def in_a_class(self, word: str) -> bool: ...
    def siblings(self, word: str) -> dict[str, float]: ...
    def distinct(self, word: str, sounds: Sounds) -> tuple[Sounds, float]: ...
    def undoing(self, word: str) -> list[str]: ...
    def relaxed(self, sounds: Sounds) -> dict[Sounds, float]: ...
    def excuse(self, own: Sounds, other: Sounds) -> float: ...
    def parts(self, sounds: Sounds) -> list[Sounds]: ...


class Language(Hashable, Protocol):
    rivals: Rivals
    NO: str  # Templates of the answers to a question.
    YES: str
    BETWEEN_ITEMS: str

    # Typed text
    def fold(self, text: str) -> str: ...
    def bare(self, token: str) -> str: ...
    def tokens(self, text: str) -> list[str]: ...
    def kind_of(self, token: str) -> Before: ...
    def readings(self, typed: str, known: Container[str], before: Before = "") -> list[Words]: ...
    def said_after(self, sign: str) -> list[Words]: ...
    def spelt_out(self, typed: str) -> list[Words]: ...
    def can_be_said(self, text: str) -> bool: ...

    # Sounds, as the names of phones with spaces between them
    def can_be_guessed(self, word: str) -> bool: ...
    def accents(self, word: str, phones: str) -> list[str]: ...
    def inflected(self, word: str, known: Callable[[str], list[str]]) -> list[str]: ...
    def letters(self, word: str) -> Words: ...
    def as_sounds_like(self, words: Sequence[str]) -> Words: ...
    def easily_confused(self) -> Iterable[str]: ...

    # Values
    def numbers(self, values: range, said_as: Container[str], tenths: Iterable[int]) -> Ways: ...
    def code(self, alphabet: str, shortest: int, longest: int) -> Ways: ...
    def time(self) -> Ways: ...
    def date(self) -> Ways: ...
    def duration(self) -> Ways: ...
    def start_of(self, words: Sequence[str], tagged: int, signed: bool) -> int: ...
    def in_digits(self, size: float, words: Sequence[str]) -> str: ...


def base_code(name: str) -> str:
    """Without a region: en for en-GB."""
    return re.split("[-_]", name.lower())[0]


def find_language(name: str) -> Language | None:
    known = re.fullmatch("[a-z]{2,3}", code := base_code(name)) and find_spec(f"{__name__}.{code}")
    return cast(Language, import_module(f"{__name__}.{code}")) if known else None
