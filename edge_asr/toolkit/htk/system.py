"""HTK's models with their dictionary and their configuration."""

import logging
import math
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import numpy as np

from ...binding.toolkit import MOST_VALUES, Gaussians, Mixtures
from ...errors import FormatError, UsageError
from ...formats import slf
from ...formats.dictionary import Entry, read_dictionary
from ...formats.htk import Configuration, ParameterKind
from ...formats.htk_models import ModelSet, read_definitions, read_model_list
from ...formats.lattice import WordArc
from ...formats.reading import Line, read_bytes
from ...formats.transcripts import Segment
from ...graphs.packed import MOST_LABELS
from ...search.decoder import Decoder, Options
from ...search.decoding import Decoding, Hypothesis
from ..inputs import Input
from ..systems import Alignment, nested, segment_of, whole_text
from . import features
from .network import Contexts, expanded

# Gaussians' costs differ far more than a network's.
SEARCH = {"beam": 400.0, "lattice_beam": 100.0, "step_seconds": 0.01}
SILENCE = "sil"
LARGEST_FEATURE = 1e31  # So that their differences are still numbers.
PAUSE = Entry(Line("", 0, ""), " ", "", 1, (SILENCE,))  # No text can hold this word.
log = logging.getLogger(__name__)


class HtkModels:
    def __init__(
        self, models: ModelSet, listing: tuple[bytes, str] | None, entries: list[Entry], config: Configuration
    ) -> None:
        """Without a list, each model stands for itself."""
        self.hmms = read_model_list(*listing, models.hmms) if listing else models.hmms
        states = dict.fromkeys(state for hmm in self.hmms.values() for state in hmm.states)
        if not 0 < len(states) <= MOST_LABELS or models.n_values > MOST_VALUES:
            raise FormatError(f"there must be models, with at most {MOST_LABELS} states of {MOST_VALUES} values")
        features.check_settings(config)
        target = ParameterKind.named(config.text("TARGETKIND"))
        if target and models.kind and target != models.kind:
            raise config.fault("TARGETKIND", f"TARGETKIND is {target}, and the models take {models.kind}")
        self.kind, self.config, self.units = models.kind or target, config, {state: n for n, state in enumerate(states)}
        columns = zip(*(gaussian for state in states for gaussian in state.gaussians), strict=True)
        self.mixtures = Mixtures([len(state.gaussians) for state in states], *map(np.array, columns))
        self.contexts, self.words = Contexts(self.hmms, entries, config), defaultdict(list)
        self._looked_up = cache(self._usable)
        for entry in [*entries, PAUSE]:
            if not 0 < entry.probability <= 1:
                raise entry.line.fault("a probability must be above 0, and at most 1")
            self.words[entry.word].append(entry)

    @classmethod
    def load(cls, paths: list[Path], listing: Path | None, dictionary: Path | None, config: Path | None) -> "HtkModels":
        if not dictionary:
            raise UsageError("HTK's models need their --dictionary")
        models = ModelSet()
        for path in paths:
            read_definitions(models, read_bytes(path), str(path))
        entries = list(read_dictionary(read_bytes(dictionary), str(dictionary)))
        settings = Configuration(read_bytes(config), str(config)) if config else Configuration()
        return cls(models, (read_bytes(listing), str(listing)) if listing else None, entries, settings)

    def _usable(self, word: str) -> list[Entry]:
        """One that lacks a model is left out, if the word has another."""
        entries = next((self.words[form] for form in (word, word.upper(), word.lower()) if form in self.words), [])
        missing = {
            entry: not self.contexts.cross_word and self.contexts.missing_inside(entry.phones) for entry in entries
        }
        if all(missing.values()):
            return entries
        for entry, model in missing.items():
            if model:
                log.warning(
                    "%s", entry.line.fault(f"this way to say '{word}' is left out, since there is no model '{model}'")
                )
        return [entry for entry in entries if not missing[entry]]

    def entries(self, word: str, name: str) -> list[Entry]:
        if not (entries := self._looked_up(word)):
            raise FormatError(f"{name}: '{word}' is not in the dictionary")
        return entries

    def with_network(self, path: Path) -> "HtkSystem":
        network = slf.read_network(read_bytes(path), str(path))
        return HtkSystem(self, network.arcs, network.start, network.end, str(path))

    def align(self, item: Input, text: str, level: str) -> Alignment:
        """A text that does not itself begin or end with silence gets the model `sil` there, as with HVite's -b."""
        words = [word if word in self.words else word.strip('.,;:!?"') for word in text.split()]
        if not (words := list(filter(None, words))):
            raise UsageError(f"{item.name}: there are no words to align")
        n_words = len(words)
        if SILENCE in self.hmms:
            before, after = (
                [PAUSE.word] * all(entry.phones[at:][:1] != (SILENCE,) for entry in self.entries(words[at], item.name))
                for at in (0, -1)
            )
            words = [*before, *words, *after]
        arcs = [WordArc(n, n + 1, word, 0, 0) for n, word in enumerate(words)]
        system = HtkSystem(self, arcs, 0, len(words), item.name)
        tried = (Options(beam, step_seconds=SEARCH["step_seconds"]) for beam in (SEARCH["beam"], math.inf))
        found = whole_text((system.decode(Decoder(system.graph, one), item) for one in tried), item.name, n_words)
        return Alignment(found, system.segments(found, level))


class HtkSystem:
    """The models, on one word network."""

    search = SEARCH
    takes_audio = True

    def __init__(self, models: HtkModels, arcs: list[WordArc], start: int, end: int, name: str) -> None:
        self.models, entries = models, partial(models.entries, name=name)
        self.graph, self._inputs = expanded(arcs, start, end, entries, models.contexts, models.units, name)

    def decode(self, decoder: Decoder, item: Input) -> Decoding:
        models = self.models
        if not (found := item.features()):
            if not models.kind:
                raise UsageError(f"{item.path} is audio, and neither the models nor TARGETKIND say what to make of it")
            found = features.of_audio(item.path, models.kind, models.config)
        if not np.abs(found.matrix).max(initial=0) < LARGEST_FEATURE:
            raise FormatError(f"{item.path} has features that are no numbers")
        frames = features.converted(found, models.kind, models.config, str(item.path)) if models.kind else found.matrix
        if frames.size and frames.shape[1] != models.mixtures.n_values:
            wanted = models.mixtures.n_values
            raise FormatError(
                f"{item.path} gives {frames.shape[1]} values for each frame, and the models take {wanted}"
            )
        decoding = decoder.decode_model(Gaussians(models.mixtures, frames, decoder.options.acoustic_scale))
        return replace(decoding, step_seconds=found.step_seconds or decoding.step_seconds)

    def segments(self, found: Hypothesis, level: str) -> list[Segment]:
        """A tee model that was skipped is there, and takes no time."""
        if level == "words":
            return found.words
        if level == "phones":
            return nested(found.phones, found.words)
        states, phones = [], [phone for phone in found.phones if phone.start != phone.end]
        numbers = np.cumsum([not step.stays for step in found.steps]).tolist()
        for _, run in groupby(zip(numbers, found.steps, strict=True), lambda pair: pair[0]):
            steps = [step for _, step in run]
            hmm, number = self._inputs[steps[0].input - 1]
            states.append(segment_of(f"{hmm.name}[{number}]", steps))
        return nested(states, phones, found.words)
