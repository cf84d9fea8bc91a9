"""The words of a grammar as they are met: how each is said, where it stands, and how it was typed."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, product

from ..config.tree import Text, fault
from ..graphs.slots import MOST_IDS
from ..lang import Before, Words
from ..model.phones import Description
from .lexicon import Lexicon

MOST_READINGS = 32

Spellings = dict[str, str]  # What was typed, by the words that are said for it.


class Vocabulary:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.language = lexicon, lexicon.language
        self.unknown: dict[str, Text] = {}
        self._words: set[str] = set()
        self._readings: dict[tuple[str, Before], list[Words]] = {}

    def read(self, typed: str, origin: Text, before: Before = "") -> list[Words]:
        """The ways of saying one token."""
        if (typed, before) not in self._readings:
            folded = self.language.fold(typed)
            own = [form for form in (folded, self.language.bare(folded)) if self.lexicon.is_own(form)]
            found: list[Words] = [(own[0],)] if own else self.language.readings(typed, self.lexicon, before)
            self.note((word for words in found for word in words), origin)
            self._readings[typed, before] = found
        return self._readings[typed, before]

    def note(self, words: Iterable[str], origin: Text) -> None:
        self._words.update(words := list(words))
        if len(self._words) > MOST_IDS:
            raise fault(origin, f"with '{origin[:80]}' the sentences have over {MOST_IDS} different words")
        for word in (word for word in words if word not in self.lexicon):
            if not self.language.can_be_guessed(word):
                raise fault(origin, f"'{word[:80]}' cannot be read as English; say how it sounds under "
                            "`pronunciations`, as in `zigbee: zig bee`")  # fmt: skip
            self.unknown.setdefault(word, origin)

    def phrase(self, text: Text) -> list[Words]:
        tokens = self.language.tokens(text)
        befores: list[Before] = ["", *map(self.language.kind_of, tokens)]
        ways = product(*(self.read(typed, text, before) for typed, before in zip(tokens, befores, strict=False)))
        return [sum(parts, ()) for parts in islice(ways, MOST_READINGS)]

    def guess_unknown(self) -> None:
        self.lexicon.learn(self.unknown)


def _differing(groups: dict[str, Spellings]) -> dict[str, Spellings]:
    kept = {key: {said: typed for said, typed in own.items() if said not in ("", typed)} for key, own in groups.items()}
    return {key: own for key, own in kept.items() if own}


@dataclass
class Writing:
    """What binding/writing.py needs to write a command as it was typed, and without its secrets."""

    intents: dict[str, Spellings] = field(default_factory=lambda: defaultdict(dict))
    values: dict[str, Spellings] = field(default_factory=lambda: defaultdict(dict))  # By a list's value, as JSON.
    secret_words: set[str] = field(default_factory=set)
    secret_slots: set[str] = field(default_factory=set)

    def as_json(self, model: Description) -> str:
        notes = {
            "language": model.language,
            "phones": model.phones,
            "intents": _differing(self.intents),
            "values": _differing(self.values),
            "secret_words": sorted(self.secret_words),
            "secret_slots": sorted(self.secret_slots),
        }
        return json.dumps(notes, ensure_ascii=False, separators=(",", ":"))
