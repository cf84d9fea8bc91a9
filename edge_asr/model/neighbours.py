"""The common words that are one or two phones away from a pronunciation."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from .phones import Phones

SHORTEST_FOR_TWO_EDITS = 4
LONGEST = 16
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
        parts = [np.zeros((3, 0), np.uint64)]
        for length, ranks in (group for group in by_length.items() if 0 < group[0] <= LONGEST):
            factors, left_out = _leaving_out(length)
            keys = np.array([pronunciations[rank] for rank in ranks], np.uint64) @ factors
            columns = np.broadcast_arrays(keys, np.array(ranks)[:, None], left_out)
            parts.append(np.stack(columns, dtype=np.uint64, casting="unsafe").reshape(3, -1))
        table = np.hstack(parts)
        self._keys, self._ranks, self._left_out = table[:, np.argsort(table[0], kind="stable")].copy("C")

    def near(self, phones: Phones) -> Iterator[tuple[int, int]]:
        """Pairs of edits and rank, with repeats."""
        if len(phones) <= LONGEST:
            factors, left_out = _leaving_out(len(phones))
            keys = np.array(phones, np.uint64) @ factors
            firsts, ends = (np.searchsorted(self._keys, keys, side) for side in ("left", "right"))
            for way in np.flatnonzero(firsts < ends):
                found = slice(firsts[way], ends[way])
                yield from zip(
                    self._left_out[found].clip(int(left_out[way])).tolist(), self._ranks[found].tolist(), strict=True
                )
