"""The words of a grammar as they are met, and where those outside the dictionary stand."""

from itertools import islice, product

from ..config.tree import Text, fault
from .lexicon import Lexicon, can_be_guessed
from .spelling import MOST_READINGS, PUNCTUATION, Words, fold, readings


class Vocabulary:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.unknown: dict[str, Text] = {}
        self._readings: dict[str, list[Words]] = {}

    def read(self, typed: str, origin: Text) -> list[Words]:
        """The ways of saying some text with no spaces."""
        if typed not in self._readings:
            own = [form for form in (fold(typed), fold(typed).strip(PUNCTUATION)) if self.lexicon.is_own(form)]
            self._readings[typed] = [(own[0],)] if own else readings(typed, self.lexicon)
            for word in (word for words in self._readings[typed] for word in words if word not in self.lexicon):
                if not can_be_guessed(word):
                    raise fault(origin, f"'{word[:80]}' cannot be read as English; say how it sounds under "
                                "`pronunciations`, as in `zigbee: zig bee`")  # fmt: skip
                self.unknown.setdefault(word, origin)
        return self._readings[typed]

    def phrase(self, text: Text) -> list[Words]:
        ways = product(*(self.read(typed, text) for typed in text.split()))
        return [sum(parts, ()) for parts in islice(ways, MOST_READINGS)]

    def guess_unknown(self) -> None:
        self.lexicon.learn(self.unknown)
