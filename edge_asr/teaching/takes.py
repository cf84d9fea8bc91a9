"""Where in a recording the word was said: alone, or in one of the configuration's sentences."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..audio.convert import Pcm
from ..compiler.acceptor import Acceptor, Builder, optimised
from ..compiler.lexicon import Lexicon
from ..graphs.cost_layout import FIRST_UNIT
from ..graphs.labels import NAT, WILDCARD, Kind
from ..model.frontend import RATE, STEP_SECONDS
from ..model.phones import SILENCE, Phones
from ..search.decoder import Decoder, Options
from ..toolkit.acoustics import Acoustics, FreePhones
from ..toolkit.staged_graph import StagedGraph, bundle_of

PAUSE = FIRST_UNIT + SILENCE
STEP = round(STEP_SECONDS * RATE)
PAUSE_STEPS, MARGIN_STEPS = 18, 5
FEWEST_STEPS = 4  # Of sound. A click has fewer.
ABOVE_ROOM_DB, BELOW_LOUDEST_DB, WITHIN_WORD_DB = 10, 35, 15
NO_PAUSE = 4 * NAT
WORST_FOR_EACH_PHONE = 3  # Nats behind free phones, in the other words of a sentence.


class Take(NamedTuple):
    place: str
    costs: NDArray[np.int16]
    heard: Phones  # A first idea of the word.
    before: Phones = ()
    after: Phones = ()
    others_misfit: float = 0  # Of those two, in nats.


def _levels(pcm: Pcm) -> NDArray[np.float64]:
    """In dB, for each step."""
    return np.asarray(10 * np.log10(pcm[: len(pcm) // STEP * STEP].reshape(-1, STEP).var(axis=1) + 1))


def _between_pauses(pcm: Pcm) -> list[slice]:
    """The steps of each sound, and a margin."""
    if not len(levels := _levels(pcm)):
        return []
    room, loudest = np.percentile(levels, 5), levels.max()
    sounds = np.flatnonzero(levels > max(room + ABOVE_ROOM_DB, loudest - BELOW_LOUDEST_DB))
    groups = np.split(sounds, 1 + np.flatnonzero(np.diff(sounds) > PAUSE_STEPS))
    long_enough = (group for group in groups if len(group) >= FEWEST_STEPS)
    return [slice(max(group[0] - MARGIN_STEPS, 0), group[-1] + 1 + MARGIN_STEPS) for group in long_enough]


def ends_in_pause(pcm: Pcm) -> bool:
    """After a sound."""
    sounds = _between_pauses(pcm)
    return bool(sounds) and sounds[-1].stop - MARGIN_STEPS + PAUSE_STEPS < len(pcm) // STEP


def _with_wildcard_for(word: str, graph: Acceptor) -> Acceptor:
    """The sentences that have the word once."""
    builder = Builder()
    for state, arcs in enumerate(graph.arcs):
        for label, _, target in arcs:
            if label[:2] == (Kind.WORD, word):
                builder.arc((state, "before"), label._replace(value=WILDCARD), (target, "after"))
            elif label[:2] != (Kind.WORD, WILDCARD):
                for side in ("before", "after"):
                    builder.arc((state, side), label if label.kind == Kind.WORD else None, (target, side))
    for state in graph.finals:
        builder.arc((state, "after"), None, "end")
    return optimised(builder.graph((graph.start, "before"), "end"))


class TakeFinder:
    def __init__(self, word: str, lexicon: Lexicon, commands: Acceptor | None) -> None:
        self._acoustics, self._numbers = Acoustics(bundle_of(lexicon.model)), lexicon.model.description.numbers
        self._free, self._decoder = FreePhones(self._acoustics), None
        if commands and (sentences := _with_wildcard_for(word, commands)).finals:
            self._decoder = Decoder(StagedGraph(sentences, lexicon).decoding_graph(), Options(beam=60))

    def _heard(self, costs: NDArray[np.int16]) -> Phones:
        return tuple(self._numbers[phone] for phone in self._free.phones(costs))

    def _in_sentence(self, place: str, costs: NDArray[np.int16]) -> Take | None:
        if not self._decoder or (decoding := self._decoder.decode_costs(costs)).partial:
            return None
        found = decoding.best
        (span,) = (word for word in found.words if word.text == WILDCARD)
        start, end = span.start or 0, span.end or 0
        phones = [phone for phone in self._acoustics.segments(found, "phones") if self._numbers.get(phone.text)]
        before = tuple(self._numbers[phone.text] for phone in phones if (phone.start or 0) < start)
        after = tuple(self._numbers[phone.text] for phone in phones if (phone.end or 0) > end)
        misfit = -sum(phone.score or 0 for phone in phones)
        if not phones or misfit > WORST_FOR_EACH_PHONE * len(phones):
            return None
        heard = self._heard(costs[round(start / STEP_SECONDS) : round(end / STEP_SECONDS)])
        return Take(place, costs, heard, before, after, misfit)

    def takes(self, pcm: Pcm, source: str) -> Iterator[Take]:
        costs, levels = self._acoustics.costs(pcm), _levels(pcm)
        for sound in _between_pauses(pcm):
            place, own = f"{source} at {sound.start * STEP_SECONDS:.1f} s", costs[sound].copy()
            if not (heard := self._heard(own)):
                continue
            take = self._in_sentence(place, own)
            # The model may take an unusual sound for a pause, and the word would then come out too short.
            loud = levels[sound] > levels[sound].max() - WITHIN_WORD_DB
            own[1 : len(loud) - 1, PAUSE] += NO_PAUSE * (loud[:-2] & loud[2:])
            yield take or Take(place, own, heard)
