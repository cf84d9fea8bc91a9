"""Our model, held to a text or to a lattice."""

import glob
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..compiler.acceptor import single_path
from ..compiler.lexicon import Lexicon
from ..errors import UsageError
from ..formats.lattice import Lattice
from ..graphs.cost_layout import N_FILLERS
from ..graphs.labels import Kind, Label
from ..model.frontend import STEP_SECONDS
from ..search.decoder import Decoder, Options
from ..search.decoding import Hypothesis
from .acoustics import Acoustics
from .features import read_audio
from .inputs import Input
from .lattices import word_lattice
from .staged_graph import StagedGraph, arcs_graph, bundle_of
from .systems import Alignment, whole_text

BEAMS = (60, 400)
STRETCH_SECONDS = 2
WORST_STRETCH = 60  # Nats behind free phones in that time. The right text seldom loses a third of this.
WORST_FOR_EACH_PHONE = 4
AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3")


def _misfit(found: Hypothesis, n_phones: int) -> str | None:
    costs, size = np.array([step.acoustic_cost for step in found.steps]), round(STRETCH_SECONDS / STEP_SECONDS)
    stretches = np.convolve(costs, np.ones(min(size, len(costs))), "valid")
    spoken = sum(step.acoustic_cost for step in found.steps if step.column >= N_FILLERS)
    if stretches.max() < WORST_STRETCH and spoken < WORST_FOR_EACH_PHONE * n_phones:
        return None
    start = stretches.argmax() * STEP_SECONDS
    near = [
        word.text for word in found.words if start < (word.end or 0) and (word.start or 0) < start + STRETCH_SECONDS
    ]
    return f"the text does not fit the audio, worst from {start:.1f} s on, where it has '{' '.join(near)}'"


def align(costs: NDArray[np.int16], text: str, lexicon: Lexicon, name: str) -> Alignment:
    """Each word may take any of its pronunciations, and have a pause before it."""
    words = [lexicon.language.bare(typed) for typed in text.split() if any(map(str.isalnum, typed))]
    if not words:
        raise UsageError(f"{name}: there are no words to align")
    graph = StagedGraph.of_words(single_path([Label(Kind.WORD, w) for w in words]), lexicon, name).decoding_graph()
    found = whole_text((Decoder(graph, Options(beam)).decode_costs(costs) for beam in BEAMS), name, len(words))
    return Alignment(found, found.words, _misfit(found, sum(len(lexicon[word][0]) for word in words)))


class Aligner:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.acoustics = lexicon, Acoustics(bundle_of(lexicon.model))

    def align(self, item: Input, text: str, level: str) -> Alignment:
        aligned = align(self.acoustics.costs_of(item), text, self.lexicon, item.name)
        return aligned._replace(segments=self.acoustics.segments(aligned.found, level))

    def decoded_again(self, lattice: Lattice, folder: Path) -> Lattice:
        """From the recording of its name."""
        name, named = lattice.name, sorted(folder.glob(glob.escape(Path(lattice.name).name) + ".*"))
        if not (found := [path for path in named if path.suffix.lower() in AUDIO_SUFFIXES]):
            raise UsageError(f"{folder} has no recording named {name}")
        words = arcs_graph(lattice.arcs, 0, len(lattice.times) - 1, name)
        grammar_scale, word_penalty, acoustic_scale, _ = lattice.scales
        options = Options(
            60, lattice_beam=25, grammar_scale=grammar_scale, word_penalty=word_penalty, acoustic_scale=acoustic_scale
        )
        decoder = Decoder(StagedGraph.of_words(words, self.lexicon, name).decoding_graph(), options)
        if (decoding := decoder.decode_costs(self.acoustics.costs(read_audio(found[0])))).partial:
            raise UsageError(f"no path of the lattice '{name}' fits {found[0]}")
        return word_lattice(decoding, name)
