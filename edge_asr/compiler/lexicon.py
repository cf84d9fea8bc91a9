"""Words to phones: the user's own entries, else the model's dictionary, else guesses from the spelling."""

from collections.abc import Iterable
from itertools import islice, product

from ..config.tree import Text, fault
from ..errors import ModelError
from ..graphs.labels import ANY_SPEECH, WILDCARD
from ..model.guesser import LETTERS
from ..model.loaded import Model
from ..model.phones import PHONES, VOWELS, Phones, phone_ids
from .accents import variants
from .spelling import Words, fold, readings

LONGEST_WORD = 60
MOST_SOUNDS_LIKE = 4
HISSING = phone_ids("S Z SH ZH CH JH")
UNVOICED = phone_ids("P T K F TH")


def phone_names(phones: Iterable[int]) -> str:
    return " ".join(PHONES[phone] for phone in phones)


def can_be_guessed(word: str) -> bool:
    return set(word) <= set(LETTERS) and 0 < len(word.strip("'")) <= LONGEST_WORD


def _names(text: str) -> list[str]:
    return [name.rstrip("012") for name in text.upper().split()]


def _is_phones(text: str) -> bool:
    """Capitals are always phones, so that a slip in them is reported. "t v" has no vowel, so it is letters."""
    names = set(_names(text))
    return text == text.upper() or (names <= set(PHONES[1:]) and not names.isdisjoint(VOWELS))


def _parse_phones(text: Text) -> Phones:
    for name in (name for name in _names(text) if name not in PHONES[1:]):
        raise fault(
            text,
            f"'{name}' is no phone; write what it sounds like in small letters, as in `zig bee`, or phones with "
            f"spaces between them, from: {' '.join(PHONES[1:])}",
        )
    if not 0 < len(_names(text)) <= LONGEST_WORD:
        raise fault(text, f"a pronunciation has 1 to {LONGEST_WORD} phones")
    return phone_ids(text.upper())


def _ids(entry: str, word: str) -> Phones:
    try:
        return phone_ids(entry)
    except KeyError:
        raise ModelError(f"the model's dictionary has no valid entry for '{word}'") from None


def _possessive(phones: Phones) -> Phones:
    ending = "IH Z" if phones[-1] in HISSING else "S" if phones[-1] in UNVOICED else "Z"
    return (*phones, *phone_ids(ending))


class Lexicon:
    def __init__(self, model: Model, own: dict[Text, list[Text]]) -> None:
        self.model = model
        self.guessed: dict[str, list[Phones]] = {}
        self._looked_up: dict[str, list[Phones]] = {}
        self._own: dict[str, list[Phones]] = {WILDCARD: [(ANY_SPEECH,)]}
        for word, texts in own.items():
            if len(word.split()) != 1 or not texts:
                raise fault(word, f"give one word and how it sounds, as in `zigbee: zig bee`, not '{word}'")
            self._own[fold(word)] = [phones for text in texts for phones in self._read(text)]
        self.guessed.clear()  # Those were only parts of sounds-like spellings.

    def _read(self, text: Text) -> list[Phones]:
        if _is_phones(text):
            return [_parse_phones(text)]
        words = [word for typed in text.split() for word in readings(typed, self)[0]]
        words = [f"{word}." if word == "a" and len(words) > 1 and max(map(len, words)) == 1 else word for word in words]
        if not words or not all(word in self or can_be_guessed(word) for word in words):
            raise fault(text, f"write what it sounds like in English letters, as in `zig bee`, not '{text}'")
        self.learn(words)
        return self._joined([tuple(words)], text)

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
        for word in (word for word in new if word.endswith("'s") and word[:-2] in self):
            self.guessed[word] = [_possessive(phones) for phones in self[word[:-2]]]
        if new := [word for word in new if word not in self.guessed]:
            for word, guesses in self.model.guesser.guess(new).items():
                spelt = tuple(
                    phone
                    for letter in word.replace("'", "")
                    for phone in _ids(self.model.dictionary.get(f"{letter}.", "?"), f"{letter}.")
                )
                self.guessed[word] = guesses or [spelt[:LONGEST_WORD]]

    def __getitem__(self, word: str) -> list[Phones]:
        if not (found := self._own.get(word) or self.guessed.get(word) or self._looked_up.get(word)):
            texts = [self.model.dictionary[word]]
            while other := self.model.dictionary.get(f"{word}({len(texts) + 1})"):
                texts.append(other)
            texts += [variant for text in texts for variant in variants(word, text)]
            found = self._looked_up[word] = [_ids(text, word) for text in dict.fromkeys(texts)]
        return found
