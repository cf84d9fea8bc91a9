"""Pronunciations from spelling: a joint n-gram model, whose tokens are a letter with its none, one or two phones.

The file holds the dictionary as such tokens, which is smaller than its n-grams. They are counted as it is loaded.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LETTERS = "'abcdefghijklmnopqrstuvwxyz"
ORDER, BITS = 7, 9
BOUNDARY = 0
DISCOUNT = 0.85
BEAM, MOST_CHOICES = 12, 16
MOST_GUESSES = 3
LESS_LIKELY = 3.5  # Nats behind the best guess, beyond which another only invites confusion.
AT_ONCE = 500
Keys = NDArray[np.int64]


class _Order(NamedTuple):
    """Interpolated Kneser-Ney. A key holds tokens side by side, the newest lowest."""

    grams: Keys
    shares: NDArray[np.float32]
    contexts: Keys
    left_over: NDArray[np.float32]


def _last(keys: Any, count: int) -> Any:
    return keys & ((1 << BITS * count) - 1)


def _look_up(keys: Keys, values: NDArray[np.float32], wanted: Keys, default: float) -> NDArray[np.float32]:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], np.float32(default))


def _longest_grams(tokens: NDArray[np.uint16]) -> Keys:
    """Each token, with those before it in its word."""
    keys, older, inside = tokens.astype(np.int64), tokens, np.ones(len(tokens), bool)
    for age in range(1, ORDER):
        older = np.roll(older, 1)
        inside &= older != BOUNDARY
        keys |= np.left_shift(older * inside, BITS * age, dtype=np.int64)
    return keys


class Guesser:
    def __init__(self, tokens: NDArray[np.uint16], sounds: NDArray[np.uint8]) -> None:
        """Words run backwards in `tokens`, since an ending says much about the rest, and BOUNDARY follows each.

        `sounds` has each token's letter, and its two phones or zeros. A letter's commonest tokens come first.
        """
        self.sounds = sounds
        self._choices = np.full((len(LETTERS), MOST_CHOICES), BOUNDARY)
        for letter, row in enumerate(self._choices):
            own = 1 + np.flatnonzero(sounds[1:, 0] == letter)[:MOST_CHOICES]
            row[: len(own)] = own
        keys, self._orders = _longest_grams(tokens), list[_Order]()
        for count in range(ORDER, 0, -1):
            keys, counts = np.unique(_last(keys, count), return_counts=True)
            firsts = np.flatnonzero(np.diff(keys >> BITS, prepend=-1))
            contexts, kinds = keys[firsts] >> BITS, np.diff(firsts, append=len(keys))
            totals = np.add.reduceat(counts, firsts)
            shares = ((counts - DISCOUNT) / np.repeat(totals, kinds)).astype(np.float32)
            self._orders.insert(0, _Order(keys, shares, contexts, (DISCOUNT * kinds / totals).astype(np.float32)))
            # Shorter n-grams count the tokens that they follow, except at a word's edge, where there are none.
            keys = np.repeat(keys, np.where(keys >> BITS * max(count - 2, 0) == 0, counts, 1))

    @classmethod
    def load(cls, path: Path) -> "Guesser":
        with np.load(path) as file:
            return cls(file["tokens"], file["sounds"])

    def _costs(self, histories: Keys, tokens: Any) -> NDArray[np.float32]:
        chances: Any = np.float32(1 / len(self.sounds))
        for count, order in enumerate(self._orders):
            contexts = _last(histories, count)
            chances = chances * _look_up(order.contexts, order.left_over, contexts, 1)
            chances = chances + _look_up(order.grams, order.shares, contexts << BITS | tokens, 0)
        return np.asarray(-np.log(chances))

    def _search(self, letters: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """For words of one length: the best sequences of tokens, and their costs."""
        words = np.arange(len(letters))[:, None]
        histories, costs = np.zeros((len(letters), 1), np.int64), np.zeros((len(letters), 1), np.float32)
        paths = np.zeros((len(letters), 1, 0), np.int64)
        for choices in self._choices[letters.T]:
            onward = costs[..., None] + self._costs(histories[..., None], choices[:, None])
            onward = np.where(choices[:, None] == BOUNDARY, np.inf, onward).reshape(len(letters), -1)
            best = np.argsort(onward, axis=1, kind="stable")[:, :BEAM]
            earlier, tokens = best // MOST_CHOICES, choices[words, best % MOST_CHOICES]
            histories, costs = _last(histories[words, earlier], ORDER - 2) << BITS | tokens, onward[words, best]
            paths = np.concatenate([tokens[..., None], paths[words, earlier]], axis=2)
        return paths, costs + self._costs(histories, BOUNDARY)

    def guess(self, words: list[str]) -> dict[str, list[tuple[int, ...]]]:
        """The likeliest pronunciations first, for words made of LETTERS."""
        by_length, found = defaultdict(list), {}
        for word in words:
            by_length[len(word)].append(word)
        for group in (same[at : at + AT_ONCE] for same in by_length.values() for at in range(0, len(same), AT_ONCE)):
            paths, costs = self._search(np.array([[LETTERS.index(letter) for letter in word[::-1]] for word in group]))
            for word, phones, row in zip(group, self.sounds[paths, 1:], costs, strict=True):
                likely = (n for n in np.argsort(row, kind="stable") if row[n] <= row.min() + LESS_LIKELY)
                guesses = dict.fromkeys(tuple(phones[n][phones[n] > 0].tolist()) for n in likely)
                found[word] = [guess for guess in guesses if guess][:MOST_GUESSES]
        return found
