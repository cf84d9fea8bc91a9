"""The common words that are one or two phones away from a pronunciation."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import combinations, groupby

import numpy as np
from numpy.typing import NDArray

from .phones import Phones

SHORTEST_FOR_TWO_EDITS = 4
LONGEST = 16
RANK_BITS = 24  # An entry has the number of phones that were left out above them.
RANKS = (1 << RANK_BITS) - 1
BASE = 67  # Of the hash, which is exact up to ten phones.


@cache
def _leaving_out(length: int) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """For each way of leaving phones out: the factors that give the hash of the rest, and how many are left out."""
    counts = range(min(3 if length >= SHORTEST_FOR_TWO_EDITS else 2, length))
    ways = [kept for count in counts for kept in combinations(range(length), length - count)]
    factors = np.zeros((length, len(ways)), np.uint64)
    for way, kept in enumerate(ways):
        factors[kept, way] = [BASE**power % 2**64 for power in range(len(kept))]
    return factors, np.array([length - len(kept) for kept in ways])


class Neighbours:
    """Two words are near if they are the same with a few phones left out of each."""

    def __init__(self, pronunciations: list[Phones]) -> None:
        self.pronunciations, by_length = pronunciations, defaultdict(list)
        for rank, phones in enumerate(pronunciations):
            by_length[len(phones)].append(rank)
        keys, found = [np.zeros(0, np.uint64)], [np.zeros(0, np.int32)]
        for length, ranks in (group for group in by_length.items() if 0 < group[0] <= LONGEST):
            factors, left_out = _leaving_out(length)
            keys.append((np.array([pronunciations[rank] for rank in ranks], np.uint64) @ factors).ravel())
            found.append((left_out << RANK_BITS | np.array(ranks)[:, None]).astype(np.int32).ravel())
        self._keys = np.concatenate(keys)
        order = np.argsort(self._keys)
        self._keys, self._found = self._keys[order], np.concatenate(found)[order]

    def near(self, phones: Phones) -> Iterable[tuple[int, int]]:
        """Pairs of edits and rank, in that order. A word may come with several numbers of edits."""
        if len(phones) > LONGEST:
            return []
        factors, left_out = _leaving_out(len(phones))
        keys = np.array(phones, np.uint64) @ factors
        firsts = self._keys.searchsorted(keys)
        counts = self._keys.searchsorted(keys, "right") - firsts
        found = self._found[np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts)]
        found = np.maximum(found, left_out.repeat(counts) << RANK_BITS | found & RANKS)
        found.sort()
        return (divmod(entry, 1 << RANK_BITS) for entry, _ in groupby(found.tolist()))
