"""A bundle's acoustic model, for whole recordings."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ..binding import MAX_LOOK_AHEAD
from ..binding.bundle import Bundle
from ..binding.toolkit import score
from ..errors import FormatError
from ..files import shipped_model
from ..formats import openfst
from ..formats.matrices import Matrix
from ..formats.transcripts import Segment
from ..graphs.cost_layout import FIRST_UNIT, phone_states
from ..graphs.labels import ANY_PHONE
from ..model.folder import DEFAULT_MODEL, DESCRIPTION
from ..model.frontend import BANDS, FLOOR_LOG2, FRAMES_PER_STEP
from ..model.phones import SILENCE, STATES_PER_PHONE, Description
from ..search.decoder import Decoder, Options
from ..search.decoding import Decoding, Hypothesis, Step
from ..search.graph import Graph
from .features import NATS_PER_UNIT, bands_of, read_audio
from .inputs import Input
from .systems import nested, segment_of

LOUDEST_BAND_Q8 = 16383
PHONE_COST = 1


class Acoustics:
    takes_audio = True

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle

    def _of_bands(self, bands_q8: NDArray[np.int16]) -> NDArray[np.int16]:
        # Silence pushes the end through the model's look-ahead.
        padding = ((0, FRAMES_PER_STEP * (MAX_LOOK_AHEAD + 1)), (0, 0))
        costs = score(self.bundle, np.pad(bands_q8, padding, constant_values=256 * FLOOR_LOG2))
        return costs[: -(-len(bands_q8) // FRAMES_PER_STEP)]

    def costs(self, pcm: NDArray[np.int16]) -> NDArray[np.int16]:
        """A row for each 30 ms, in 1/64 nat, relative to the best free sequence of phones."""
        return self._of_bands(bands_of(pcm))

    def costs_of_features(self, matrix: Matrix, name: str) -> NDArray[np.int16]:
        if matrix.size and matrix.shape[1] != BANDS:
            raise FormatError(f"{name} has {matrix.shape[1]} values for each frame, and the model needs its {BANDS} "
                              "bands; make them with `edge-asr features --kind FBANK`")  # fmt: skip
        bands = np.rint(matrix.reshape(-1, BANDS) / NATS_PER_UNIT).clip(256 * FLOOR_LOG2, LOUDEST_BAND_Q8)
        return self._of_bands(bands.astype(np.int16, order="C"))

    def costs_of(self, item: Input) -> NDArray[np.int16]:
        found = item.features()
        return self.costs_of_features(found.matrix, str(item.path)) if found else self.costs(read_audio(item.path))

    @property
    def search(self) -> dict[str, float]:
        return self.bundle.search_settings

    def decode(self, decoder: Decoder, item: Input) -> Decoding:
        return decoder.decode_costs(self.costs_of(item))

    @cached_property
    def phones(self) -> Sequence[str]:
        """Silence first. A bundle of the first release does not name them, and has those of the default model."""
        noted: list[str] | None = self.bundle.notes.get("phones")
        return noted or Description.load(shipped_model(DEFAULT_MODEL) / DESCRIPTION).phones

    @cached_property
    def phone_states(self) -> list[tuple[str, int]]:
        return phone_states(np.array(self.bundle.state_ends), self.phones)

    def segments(self, found: Hypothesis, level: str) -> list[Segment]:
        if level == "words":
            return found.words
        word_ends, names = {word.end for word in found.words}, self.phone_states
        phones: list[list[Step]] = []
        before = ("", 0)
        for step in found.steps:
            phone, state = now = names[step.column]
            again = not step.stays and state <= before[1] and phone not in (self.phones[SILENCE], ANY_PHONE)
            if phone != before[0] or again or step.start in word_ends:
                phones.append([])
            phones[-1].append(step)
            before = now
        whole = [segment_of(names[steps[0].column][0], steps) for steps in phones]
        if level == "phones":
            return nested(whole, found.words)
        runs = (run for steps in phones for run in groupby(steps, lambda step: names[step.column]))
        states = [segment_of(f"{phone}[{state + 2}]", list(steps)) for (phone, state), steps in runs]
        return nested(states, whole, found.words)


class FreePhones:
    """The phones that were said, with no words to go by."""

    def __init__(self, acoustics: Acoustics) -> None:
        """State 0 lies between phones, and the others are the phones' states in any context."""
        n_states = STATES_PER_PHONE * (len(acoustics.phones) - 1)
        first_label = len(acoustics.phone_states) - n_states - 1
        arcs = [(0, FIRST_UNIT + 1, 0, 0.0, 0)]
        for state in range(1, n_states + 1):
            phone, place = divmod(state - 1, STATES_PER_PHONE)
            targets = [(source, 0, 0) for source in range(state - place, state + 1)]
            targets += [(0, phone + 1, PHONE_COST)] * (place < 2)
            arcs += [(source, first_label + state, output, cost, state) for source, output, cost in targets]
            arcs += [(state, 0, 0, 0, 0)] * (place > 0)
        fst = openfst.Fst.of(0, n_states + 1, {0: 0}, arcs, None, dict(enumerate(acoustics.phones)))
        self._decoder = Decoder(Graph.from_fst(fst, "the phone loop", foreign=True), Options(beam=20))

    def phones(self, costs: NDArray[np.int16]) -> list[str]:
        return [phone for phone, _ in groupby(self._decoder.decode_costs(costs).best.text.split())]
