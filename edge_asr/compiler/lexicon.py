"""Words to phones: the user's own entries, else the model's dictionary, else guesses from the spelling."""

import zlib
from collections.abc import Iterable
from itertools import islice, product

from ..config.tree import Text, fault
from ..errors import ModelError
from ..graphs.labels import ANY_SPEECH, WILDCARD
from ..lang import Words
from ..model.loaded import Model
from ..model.phones import Phones

LONGEST_WORD = 60
MOST_SOUNDS_LIKE = 4


class Lexicon:
    def __init__(self, model: Model, own: dict[Text, list[Text]], *, distinct: bool = False) -> None:
        """Graphs for the engine take each word's `distinct` form. The toolkit's keep the dictionary's phones."""
        self._distinct = distinct
        self.model, self.language, self._description = model, model.language, model.description
        self.guessed: dict[str, list[Phones]] = {}
        self._looked_up: dict[str, list[Phones]] = {}
        self._own: dict[str, list[Phones]] = {WILDCARD: [(ANY_SPEECH,)]}
        for word, texts in own.items():
            if len(word.split()) != 1 or not texts:
                raise fault(word, f"give one word and how it sounds, as in `zigbee: zig bee`, not '{word}'")
            self._own[self.language.fold(word)] = [phones for text in texts for phones in self._read(text)]
        self.given = zlib.crc32(repr(self._own).encode())  # Stands for all of the user's own entries.
        self.guessed.clear()  # Those were only parts of sounds-like spellings.

    def _parse_phones(self, text: Text) -> Phones | None:
        """Capitals are always phones, so that a slip in them is reported. "t v" has no vowel, so it is letters."""
        names, known = [name.rstrip("012") for name in text.upper().split()], self._description.phones[1:]
        if text != text.upper() and (set(names) - set(known) or set(names).isdisjoint(self._description.vowels)):
            return None
        for name in (name for name in names if name not in known):
            raise fault(
                text,
                f"'{name}' is no phone; write what it sounds like in small letters, as in `zig bee`, or phones with "
                f"spaces between them, from: {' '.join(known)}",
            )
        if not 0 < len(names) <= LONGEST_WORD:
            raise fault(text, f"a pronunciation has 1 to {LONGEST_WORD} phones")
        return self._description.ids(text.upper())

    def _read(self, text: Text) -> list[Phones]:
        if phones := self._parse_phones(text):
            return [phones]
        language = self.language
        words = language.as_sounds_like([word for typed in text.split() for word in self._first_reading(typed)])
        if not words or not all(word in self or language.can_be_guessed(word) for word in words):
            raise fault(text, f"write what it sounds like in English letters, as in `zig bee`, not '{text}'")
        self.learn(words)
        return self._joined([words], text)

    def _first_reading(self, typed: str) -> Words:
        """In a sounds-like spelling "oz" is a syllable, and no unit."""
        return (word,) if (word := self.language.fold(typed)) in self else self.language.readings(typed, self)[0]

    def _joined(self, ways: list[Words], origin: Text) -> list[Phones]:
        parts = (parts for words in ways for parts in islice(product(*map(self.__getitem__, words)), MOST_SOUNDS_LIKE))
        found = list(dict.fromkeys(sum(phones, ()) for phones in parts))
        if not all(0 < len(phones) <= LONGEST_WORD for phones in found):
            raise fault(origin, f"'{origin[:80]}' must be said with 1 to {LONGEST_WORD} phones")
        return found

    def say_as(self, word: Text, ways: list[Words]) -> None:
        self._own[word] = self._joined(ways, word)

    def __contains__(self, word: object) -> bool:
        return word in self._own or word in self.model.dictionary

    def is_own(self, word: str) -> bool:
        return word in self._own and word != WILDCARD

    def learn(self, words: Iterable[str]) -> None:
        """Guesses those that are not known, which is far quicker for many at once."""
        new = [word for word in dict.fromkeys(words) if word not in self and word not in self.guessed]
        for word in new:
            if forms := self.language.inflected(word, lambda stem: self.spelt(stem) if stem in self else []):
                self.guessed[word] = list(map(self._description.ids, forms))
        if new := [word for word in new if word not in self.guessed]:
            for word, guesses in self.model.guesser.guess(new).items():
                letters = (self._entries(letter)[0] for letter in self.language.letters(word))
                self.guessed[word] = guesses or [sum(letters, ())[:LONGEST_WORD]]

    def _entries(self, word: str) -> list[Phones]:
        texts = [self.model.dictionary.get(word, "?")]
        while other := self.model.dictionary.get(f"{word}({len(texts) + 1})"):
            texts.append(other)
        texts += [variant for text in texts for variant in self.language.accents(word, text)]
        try:
            return list(map(self._description.ids, dict.fromkeys(texts)))
        except KeyError:
            raise ModelError(f"the model's dictionary has no valid entry for '{word}'") from None

    def __getitem__(self, word: str) -> list[Phones]:
        if not (found := self._own.get(word) or self.guessed.get(word) or self._looked_up.get(word)):
            found = self._looked_up[word] = self._entries(word)
        return found

    def searched(self, word: str) -> dict[Phones, float]:
        """The pronunciations that a graph has for it, each with its prior."""
        if not self._distinct or word in self._own:
            return dict.fromkeys(self[word], 0.0)
        ways = (self.language.rivals.distinct(word, self._description.sounds(phones)) for phones in self[word])
        return {self._description.of_sounds(sounds): prior for sounds, prior in ways}

    def usual(self, word: str) -> Phones:
        """The first pronunciation, which is far quicker to find than all of them."""
        return self[word][0] if word in self._own else self._description.ids(self.model.dictionary[word])

    def spelt(self, word: str) -> list[str]:
        """Its pronunciations, with the phones' names."""
        return list(map(self._description.names, self[word]))
