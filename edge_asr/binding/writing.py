"""A command's words as they are written, and without its secrets. The compiler notes in the bundle what that takes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from ..events import HIDDEN, Word
from ..lang import Language, find_language
from .bundle import Bundle
from .core import lib
from .slots import reader_of

LONGEST_NAME = 16  # Words.


def _respelt(words: Sequence[str], spellings: dict[str, str]) -> Iterator[str]:
    """The longest run of words that has a spelling comes first."""
    at = 0
    while at < len(words):
        ends = range(min(len(words), at + LONGEST_NAME), at, -1)
        end = next((end for end in ends if " ".join(words[at:end]) in spellings), at + 1)
        yield spellings.get(" ".join(words[at:end]), words[at])
        at = end


def _hiding(words: Sequence[Word], is_secret: Callable[[int], bool]) -> tuple[Word, ...]:
    """One word stands for a whole run, so that not even its length shows."""
    shown: list[Word] = []
    for secret, places in groupby(range(len(words)), is_secret):
        run = [words[place] for place in places]
        shown += [Word(HIDDEN, run[0].start, run[-1].end)] if secret else run
    return tuple(shown)


class Writing:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._reader = bundle, reader_of(bundle)

    @cached_property
    def _language(self) -> Language | None:
        return find_language(self._bundle.notes["language"])

    @property
    def has_secrets(self) -> bool:
        return bool(self._bundle.notes["secret_words"])

    def without_secret_words(self, words: Sequence[Word]) -> tuple[Word, ...]:
        """For words that are no whole command, of which any might be part of a secret code."""
        return _hiding(words, lambda place: words[place].text in self._bundle.notes["secret_words"])

    def hidden(self, text: str) -> str:
        return " ".join(word.text for word in self.without_secret_words([Word(word, 0, 0) for word in text.split()]))

    def _computed(self, meaning: Any, slot: Any, words: list[str]) -> tuple[int, str] | None:
        """For a range's number, a code or a time: where its words begin, and its text."""
        if not self._language:
            return None
        if slot.value == lib.EASR_VALUE_NUMBER and slot.multiplier:
            start = self._language.start_of(words, slot.first_word, signed=slot.multiplier < 0)
            return start, self._language.in_digits(abs(slot.thousandths / slot.multiplier), words[start:])
        if slot.value in (lib.EASR_VALUE_CODE, lib.EASR_VALUE_TIME):
            start = self._language.start_of(words, slot.first_word, signed=False)
            return start, HIDDEN if slot.secret else self._reader.read(meaning, slot)
        return None

    def of_command(self, intent: str, meaning: Any, words: tuple[Word, ...]) -> tuple[str, tuple[Word, ...]]:
        """The text as it is written, and the words as they may be shown."""
        spoken, typed = [word.text for word in words], self._bundle.notes["intents"].get(intent, {})
        slots = [*meaning.slots[0 : meaning.n_slots], *meaning.item_slots[0 : meaning.n_item_slots]]
        written, done, secret = list[str](), 0, set[int]()
        for slot in sorted((slot for slot in slots if slot.n_words and not slot.repeat), key=lambda s: s.first_word):
            end = slot.first_word + slot.n_words
            if computed := self._computed(meaning, slot, spoken[:end]):
                start, text = computed
                written += [*_respelt(spoken[done:start], typed), text]
                secret.update(range(start, end) if slot.secret else ())
            else:
                listed = slot.value < lib.EASR_VALUE_REPEAT
                own = self._bundle.notes["values"].get(self._reader.value(slot.value), {}) if listed else {}
                written += _respelt(spoken[done:end], typed | own)
            done = end
        return " ".join([*written, *_respelt(spoken[done:], typed)]), _hiding(words, secret.__contains__)
