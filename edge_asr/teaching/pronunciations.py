"""The pronunciations that fit some takes of a word best."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..graphs.cost_layout import states_of
from ..graphs.labels import EDGE, NAT
from ..model.loaded import Model
from ..model.phones import SILENCE, STATES_PER_PHONE, Phones
from .takes import PAUSE, Take

LONGEST = 24  # Phones.
MOST_STARTS, MOST_LEARNT = 6, 3
OTHER_WORD = 15  # Nats behind free phones, in one take.
NEARLY_AS_GOOD = 1.5  # Nats for each phone, behind the best.
Floats = NDArray[np.float32]


class Lesson(NamedTuple):
    pronunciations: list[str]
    left_out: list[Take]  # They fit none of those.


def _one_edit_from(phones: Phones, n_phones: int) -> Iterator[Phones]:
    for at in range(len(phones) + 1):
        yield phones[:at] + phones[at + 1 :]
        for phone in range(1, n_phones):
            yield (*phones[:at], phone, *phones[at:])
            yield (*phones[:at], phone, *phones[at + 1 :])


def _pair_costs(model: Model) -> list[list[float]]:
    """How unusual each phone is after another, in the language's common words. It keeps the result sayable."""
    counts = np.full([len(model.description.phones)] * 2, 0.1)
    words = (model.description.ids(model.dictionary[word]) for word in model.common_words)
    phones = np.array([SILENCE, *(phone for word in words for phone in (*word, SILENCE))])
    np.add.at(counts, (phones[:-1], phones[1:]), 1)
    return list((-np.log(counts / counts.sum(axis=1, keepdims=True))).tolist())


def misfits(model: Model, take: Take, candidates: NDArray[np.int64]) -> Floats:
    """Aligns hundreds of pronunciations of one length at once, where compiling a graph of them would take seconds.

    The states lie in a chain between two pauses, and may be left out as in the compiler's graphs.
    """
    before, after = (np.tile(side, (len(candidates), 1)) for side in ((EDGE, *take.before), (*take.after, EDGE)))
    phones = np.hstack([before, candidates, after])
    triphones = np.stack([phones[:, :-2], phones[:, 1:-1], phones[:, 2:]], axis=2).reshape(-1, 3)
    states = states_of(model.weights, triphones).reshape(len(candidates), -1)
    columns = np.pad(states, ((0, 0), (1, 1)), constant_values=PAUSE).T
    skip, middles = model.settings.costs.skipped_state, slice(2, None, STATES_PER_PHONE)
    best: Any = np.full(columns.shape, np.inf, np.float32)
    best[0] = 0
    for costs in np.vstack([take.costs, np.zeros_like(take.costs[0])]).astype(np.float32) / NAT:
        onward = best.copy()
        np.minimum(onward[1:], best[:-1], out=onward[1:])
        np.minimum(onward[2:], best[:-2] + skip, out=onward[2:])
        np.minimum(onward[middles][1:], best[middles][:-1] + 2 * skip, out=onward[middles][1:])
        best = onward + costs[columns]
    return np.asarray(best[-1] - take.others_misfit)


class _Search:
    def __init__(self, model: Model, takes: list[Take]) -> None:
        self._model, self._takes, self._pairs = model, takes, _pair_costs(model)
        self.misfits: dict[Phones, Floats] = {}  # For each take.

    def scored(self, candidates: Iterable[Phones]) -> list[Phones]:
        usable = [phones for phones in dict.fromkeys(candidates) if 0 < len(phones) <= LONGEST]
        by_length = defaultdict(list)
        for phones in (phones for phones in usable if phones not in self.misfits):
            by_length[len(phones)].append(phones)
        for group in by_length.values():
            columns = [misfits(self._model, take, np.array(group)) for take in self._takes]
            self.misfits.update(zip(group, np.stack(columns, axis=1), strict=True))
        return usable

    def best(self, starts: list[Phones], takes: NDArray[np.bool_]) -> Phones | None:
        """Climbs by single edits. A take that is of another word altogether has no say."""

        def total(phones: Phones) -> float:
            unusual = sum(self._pairs[first][second] for first, second in pairwise((SILENCE, *phones, SILENCE)))
            return float(self.misfits[phones][takes].clip(max=2 * OTHER_WORD).sum()) + unusual

        def climbed(phones: Phones) -> Phones:
            better = min(self.scored(_one_edit_from(phones, len(self._pairs))), key=total)
            return climbed(better) if total(better) < total(phones) else phones

        return min(map(climbed, sorted(self.scored(starts), key=total)[:MOST_STARTS]), key=total, default=None)


def learn(model: Model, takes: list[Take], known_names: list[str]) -> Lesson:
    """A pronunciation needs two takes that agree, unless there is only one. Known ones that fit it stay."""
    known = list(map(model.description.ids, known_names))
    search, found, open_takes = _Search(model, takes), list[Phones](), np.ones(len(takes), bool)
    while len(found) < MOST_LEARNT and open_takes.sum() >= (needed := min(len(takes), 2)):
        phones = search.best([take.heard for take in compress(takes, open_takes)] + known, open_takes)
        if not phones or (fitted := open_takes & (search.misfits[phones] < OTHER_WORD)).sum() < needed:
            break
        limit = search.misfits[phones][fitted].mean() + NEARLY_AS_GOOD * len(phones)
        found += [phones, *(one for one in search.scored(known) if search.misfits[one][fitted].mean() < limit)]
        open_takes &= ~fitted
    return Lesson(list(map(model.description.names, dict.fromkeys(found))), list(compress(takes, open_takes)))
